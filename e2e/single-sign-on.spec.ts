import { expect, test } from "@playwright/test";
import { Server } from "@/test/support/server";
import { UNATTENDED } from "@/test/support/web";
import { button, card, collectErrors, field, inspect, signIn } from "./support/console";
import { startGitHub, startOidc } from "./support/providers";
import { startTlsProxy } from "./support/tls-proxy";

test.use({ ignoreHTTPSErrors: true });

test("behind a TLS proxy, people sign in through OpenID Connect and GitHub, and their groups give their roles", async ({
  page,
  browser,
}) => {
  const server = new Server();
  const proxy = await startTlsProxy(server);
  const person = { name: "Guest", email: "guest@example.com", email_verified: true, groups: ["Researchers"] };
  const emails = [{ email: "hub@example.com", primary: true, verified: false }];
  const [oidc, gitHub] = [
    await startOidc(`${proxy.url}/api/auth/callback/oidc`, person),
    await startGitHub(emails),
  ];
  Object.assign(server.env, UNATTENDED, {
    SLIPWAY_URL: proxy.url,
    SLIPWAY_TRUSTED_PROXIES: "127.0.0.1",
    SLIPWAY_OIDC_ISSUER: oidc.url,
    SLIPWAY_OIDC_CLIENT_ID: "slipway",
    SLIPWAY_OIDC_CLIENT_SECRET: "secret",
    SLIPWAY_OIDC_NAME: "Campus",
    SLIPWAY_GITHUB_URL: gitHub.url,
    SLIPWAY_GITHUB_CLIENT_ID: "slipway",
    SLIPWAY_GITHUB_CLIENT_SECRET: "secret",
  });
  try {
    await server.start();
    const guest = await (await browser.newContext({ ignoreHTTPSErrors: true })).newPage();
    const errors = [collectErrors(page), collectErrors(guest)];
    const response = await guest.goto(proxy.url);
    expect(response.headers()["strict-transport-security"]).toContain("max-age");
    await inspect(guest, "sign-in");
    await button(guest, "Continue with Campus").click();
    await expect(guest.getByText("You are in no team.")).toBeVisible();

    await page.goto(proxy.url);
    await signIn(page);
    await page.getByRole("link", { name: "Team" }).click();
    for (const [provider, group, role] of [
      ["Campus", "researchers", "Operator"],
      ["GitHub", "lab/hpc", "Viewer"],
    ]) {
      await button(page, "Add a group").click();
      await field(page, "Provider").selectOption({ label: provider });
      await field(page, "Group").fill(group);
      await field(page, "Role").selectOption({ label: role });
      await button(page, "Save").click();
      await expect(card(page, "Single sign-on groups")).toContainText(group + provider + role);
    }

    await button(guest, "Continue with Campus").click();
    await button(guest, "Guest").click();
    await expect(guest.getByText("Operator in Default")).toBeVisible();
    expect(
      (await guest.context().cookies()).find(({ name }) => name.includes("session-token")),
    ).toMatchObject({ secure: true, httpOnly: true });
    await guest.getByRole("menuitem", { name: "Profile and tokens" }).click();
    await expect(card(guest, "Sign-ins")).toContainText("Single sign-on203.0.113.7");
    await button(guest, "End").click();

    await button(guest, "Continue with GitHub").click();
    await expect(guest.getByText("did not vouch for your email")).toBeVisible();
    emails[0].verified = true;
    await button(guest, "Continue with GitHub").click();
    await button(guest, "hub-guest").click();
    await expect(guest.getByText("Viewer in Default")).toBeVisible();
    expect(errors.flat()).toEqual([]);
  } finally {
    await server.remove();
    for (const site of [proxy, oidc, gitHub]) site.close();
  }
});
