import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { ADMIN } from "@/test/support/web";
import { startSandbox } from "../lib/sandbox/sandbox";
import { alibaba } from "../test/plugins/stand-in/alibaba";
import { startStandIn } from "../test/plugins/stand-in/server";
import { filesHolding } from "../test/support/planted";
import { Server } from "../test/support/server";
import { Sts } from "../test/support/sts";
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

test("an account without a key is refused until the server allows its team the role", async ({ page }) => {
  const folder = mkdtempSync(join(tmpdir(), "slipway-stand-in-"));
  const standIn = await startStandIn(folder);
  const sts = new Sts(folder, standIn.openAccount("alibaba").account.key);
  const stepAside = sts.standBefore(alibaba);
  const server = new Server({
    SLIPWAY_ADMIN_EMAIL: ADMIN.email,
    SLIPWAY_ADMIN_PASSWORD: ADMIN.password,
    HTTPS_PROXY: standIn.env.HTTPS_PROXY,
    NODE_EXTRA_CA_CERTS: standIn.env.NODE_EXTRA_CA_CERTS,
    ...sts.settings,
  });
  try {
    await server.start();
    await page.goto(server.url);
    await signIn(page);
    await page.getByRole("link", { name: "Cloud accounts" }).click();
    await button(page, "Add account").click();
    await field(page, "Name").fill("Research");
    await field(page, "Access key secret").fill("typed before a change of mind");
    await page.getByRole("radio", { name: /The server’s identity/ }).click();
    await field(page, "Role to assume").fill(sts.role);
    await page.getByLabel("External ID").fill(sts.externalId);
    await button(page, "Check and save").click();
    const refusal = page.getByRole("dialog").getByText("is not allowed to assume");
    const [entry] = /\S+=acs:\S+/.exec(await refusal.innerText());
    await inspect(page, "add-keyless-account");

    await server.stop();
    server.env.SLIPWAY_ALIBABA_ROLES = entry;
    await server.start();
    await button(page, "Check and save").click();
    await expect(page.getByRole("dialog", { name: /Research/ })).toBeVisible();
    await page.keyboard.press("Escape");
    await expect(page.getByRole("row", { name: /Research/ })).toContainText(sts.role);
    await inspect(page, "keyless-account");

    await server.stop();
    server.env.SLIPWAY_ALIBABA_ROLES = "";
    expect((await server.command("doctor")).stdout).toContain(
      `warn roles      The account Research is not allowed its role: ${entry}.`,
    );
  } finally {
    await server.remove();
    stepAside();
    standIn.close();
    rmSync(folder, { recursive: true });
  }
});
