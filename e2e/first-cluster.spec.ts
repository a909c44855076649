import { expect, test } from "@playwright/test";
import { ADMIN } from "@/test/support/web";
import { filesHolding } from "../test/support/planted";
import { Server } from "../test/support/server";
import {
  apply,
  button,
  card,
  collectErrors,
  downloaded,
  expectSettled,
  field,
  goToStep,
  inspect,
  openDeployment,
  openTab,
  review,
  signIn,
} from "./support/console";

const PLANTED = "Planted-Secret-4711";
const server = new Server({ SLIPWAY_SANDBOX_PACE: "0.3" });
test.afterAll(() => server.remove());

test("a new user goes from the printed link to a cluster, edits it and destroys it", async ({
  page,
  context,
}) => {
  test.slow();
  const errors = collectErrors(page);
  const received = [];
  page.on(
    "response",
    (response) =>
      void response.text().then(
        (body) => received.push(response.url(), body),
        () => {},
      ),
  );
  await server.start();
  const [link] = /http\S+#code=\S+/.exec(server.output);

  await test.step("only the link creates the first admin", async () => {
    await page.goto(server.url);
    await expect(page.getByText("Slipway has no admin yet")).toBeVisible();
    await page.goto(`${server.url}/setup#code=wrong`);
    await field(page, "Your name").fill("Lab admin");
    await field(page, "Team name").fill("Lab");
    await field(page, "Email").fill(" Admin@Example.com ");
    await field(page, "Password").fill(ADMIN.password);
    await button(page, "Create admin and team").click();
    await expect(page.getByText("This link has been used or replaced")).toBeVisible();
    await inspect(page, "setup");
    await page.goto(link);
    await button(page, "Create admin and team").click();
    await expect(page.getByText("No deployments yet")).toBeVisible();
    await inspect(page, "empty");
  });

  await test.step("a preset needs a name and a password, and its draft keeps only the name", async () => {
    await page.getByRole("link", { name: "New deployment" }).click();
    await page.getByRole("link", { name: "E-HPC cluster (v1)" }).click();
    await field(page, "Name").fill("folding");
    await page.getByRole("radio", { name: /^Password/ }).check();
    await field(page, "Root password").fill(PLANTED);
    await expect(card(page, "Price")).toContainText("CN¥2.652/h");
    await inspect(page, "wizard");
    expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain(PLANTED);
    await page.reload();
    await expect(field(page, "Name")).toHaveValue("folding");
    await button(page, "Review plan").click();
    await expect(field(page, "Root password")).toHaveAccessibleDescription(/^Required/);
    await field(page, "Root password").fill(PLANTED);
    await review(page);
    await expect(card(page, "Plan")).toContainText("6 to create");
    await card(page, "Plan").getByText("E-HPC cluster").click();
    await expect(card(page, "Plan")).toContainText("passwordsecret");
    await inspect(page, "plan");
  });

  await test.step("a reload, a dropped connection and a second viewer all get the same log", async () => {
    const second = await context.newPage();
    await second.goto(page.url());
    await button(page, "Apply").click();
    await expect(card(page, "Progress")).toContainText("Created");
    await page.route(
      "**/events?*",
      async (route) => {
        // Delivers the start of the stream and hangs up, then refuses once, as a restarting proxy would.
        const [firstMessage] = (await (await route.fetch()).text()).split("\n\n");
        const update = JSON.parse(firstMessage.split("data: ")[1]);
        await page.route("**/events?*", (next) => next.fulfill({ status: 503 }), { times: 1 });
        await route.fulfill({
          contentType: "text/event-stream",
          body: `data: ${JSON.stringify({ ...update, events: update.events.slice(0, 5), last: false })}\n\n`,
        });
      },
      { times: 1 },
    );
    await page.reload();
    const logs = [];
    for (const viewer of [page, second]) {
      await expect(viewer.getByText("The plan was applied.")).toBeVisible();
      await expect(card(viewer, "Progress")).toContainText("6 of 6 done");
      await expect(viewer.getByRole("log")).toContainText("Duration:");
      logs.push((await downloaded(viewer, button(viewer, "Download"))).toString());
    }
    await second.close();
    expect(logs[0]).toBe(logs[1]);
    expect(logs[0].match(/cluster created/g)).toHaveLength(1);
    expect(logs[0]).not.toContain(PLANTED);

    await context.grantPermissions(["clipboard-read", "clipboard-write"]);
    await button(card(page, "Log"), "Copy").click();
    await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(logs[0]);
    await inspect(page, "applied");
    await field(page, "Search the log").fill("CLUSTER created");
    await expect(card(page, "Log")).toContainText(/1 of \d+ lines/);
  });

  await test.step("after a restart, the deployment is there and an unchanged edit plans nothing", async () => {
    await openDeployment(page);
    await server.stop();
    await server.start();
    await page.reload();
    await expect(card(page, "How to connect")).toContainText("ssh root@203.0.113.");
    await inspect(page, "deployment");
    await expectSettled(page);
  });

  await test.step("an edit says what each field does, and a replacement needs the name", async () => {
    await page.getByRole("link", { name: "Edit" }).click();
    await goToStep(page, "Storage");
    await expect(field(page, "System disk size")).toBeDisabled();
    await button(page, "Unlock System disk size").click();
    await field(page, "System disk size").fill("８０");
    await expect(card(page, "Price")).toContainText("CN¥2.904/h");
    await inspect(page, "edit");
    await review(page);
    await expect(card(page, "Plan")).toContainText("systemDiskSize4080Causes replacement");
    await expect(card(page, "Plan")).toContainText("Running and queued jobs");
    await expect(card(page, "Price")).toContainText("+CN¥183.96/mo");
    await expect(button(page, "Apply")).toBeDisabled();
    await inspect(page, "replace");
    await apply(page, "folding");
  });

  await test.step("the history is listed, and a destroy says what goes", async () => {
    await openDeployment(page);
    for (const [tab, text] of [
      ["Resources", "NAS file system"],
      ["History", "systemDiskSize4080"],
      ["History", "Deploy #3"],
    ]) {
      await openTab(page, tab);
      await expect(page.getByRole("main")).toContainText(text);
      await inspect(page, tab.toLowerCase());
    }
    await openTab(page, "Settings");
    await button(page, "Destroy").click();
    await field(page, "Keep the file system or data volumes").uncheck();
    await button(page, "Review the plan").click();
    await expect(card(page, "Plan")).toContainText("6 to delete");
    await expect(card(page, "Plan")).toContainText("Every file on it is deleted");
    await apply(page, "folding");
    await page.goto(`${server.url}/deployments`);
    await expect(page.getByRole("row", { name: /folding/ })).toContainText("Destroyed");
    await inspect(page, "list");
  });

  await test.step("signing out ends the cookie, and the link is spent", async () => {
    const cookies = await context.cookies();
    await button(page, "Lab admin").click();
    await page.getByRole("menuitem", { name: "Sign out" }).click();
    await expect(button(page, "Sign in")).toBeVisible();
    await context.addCookies(cookies);
    expect(
      (await page.request.post(`${server.url}/api/operations/listAccounts`, { data: "null" })).status(),
    ).toBe(401);
    await page.goto(link);
    await field(page, "Email").fill(ADMIN.email);
    await field(page, "Password").fill("not the password");
    await button(page, "Sign in").click();
    await expect(page.getByText("That email and password do not match.")).toBeVisible();
    await signIn(page);
  });

  await server.stop();
  expect(received.join()).toContain("systemDiskSize");
  expect(filesHolding(server.folder, "folding")).not.toEqual([]);
  for (const secret of [PLANTED, ADMIN.password]) {
    expect(received.filter((body) => body.includes(secret))).toEqual([]);
    expect(server.output).not.toContain(secret);
    expect(filesHolding(server.folder, secret)).toEqual([]);
  }
  expect(errors).toEqual([]);
});
