import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { ADMIN } from "@/test/support/web";
import { startSandbox } from "../lib/sandbox/sandbox";
import { filesHolding } from "../test/support/planted";
import { Server } from "../test/support/server";
import { button, field, inspect, signIn } from "./support/console";

test("an account is saved only once the cloud accepts its key, which is never shown again", async ({
  page,
}) => {
  const folder = mkdtempSync(join(tmpdir(), "slipway-gateway-"));
  // A second Sandbox stands where the real cloud's API would.
  const gateway = await startSandbox({ folder, signingKey: "gateway", pace: 0 });
  const server = new Server({
    SLIPWAY_ADMIN_EMAIL: ADMIN.email,
    SLIPWAY_ADMIN_PASSWORD: ADMIN.password,
    SLIPWAY_ALIBABA_ENDPOINT: gateway.url,
  });
  try {
    await server.start();
    const key = gateway.issueCredentials("alibaba");
    await page.goto(server.url);
    await signIn(page);
    await page.getByRole("link", { name: "Cloud accounts" }).click();
    await button(page, "Add account").click();
    await field(page, "Name").fill("Research <b>");
    await field(page, "Access key ID").fill(` ${key.accessKeyId} `);
    await field(page, "Access key secret").fill("wrong");
    await button(page, "Check and save").click();
    await expect(page.getByRole("dialog")).toContainText("nothing was saved. SignatureDoesNotMatch");
    await inspect(page, "add-account");

    await field(page, "Access key secret").fill(key.accessKeySecret);
    await button(page, "Check and save").click();
    await expect(page.getByRole("dialog")).toContainText("Every check passed.");
    await page.keyboard.press("Escape");
    await expect(page.getByRole("row", { name: /Research <b>/ })).toContainText(key.accessKeyId);
    await page.getByText("Least permissions for Volcengine").click();
    await expect(page.getByText("ecs:RunInstances")).toBeVisible();
    await inspect(page, "accounts");
    expect(await (await page.reload()).text()).not.toContain(key.accessKeySecret);
    expect(filesHolding(server.folder, key.accessKeySecret)).toEqual([]);

    await button(page, "Actions for Research <b>").click();
    await page.getByRole("menuitem", { name: "Remove" }).click();
    await button(page.getByRole("dialog"), "Remove").click();
    await expect(page.getByRole("dialog")).toBeHidden();
    await expect(page.getByRole("row", { name: /Research/ })).toBeHidden();
  } finally {
    await server.remove();
    gateway.close();
    rmSync(folder, { recursive: true });
  }
});
