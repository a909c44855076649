import dns from "node:dns/promises";
import { mkdtempSync, rmSync } from "node:fs";
import { isIP } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Issuer, custom } from "openid-client";
import { expect, onTestFinished, test, vi } from "vitest";
import { ssoProviders } from "@/app/_server/providers";
import { driver as alibaba } from "@/lib/clouds/alibaba/driver";
import { connectKubernetes } from "@/lib/clouds/kubernetes";
import { driver as spot } from "@/lib/clouds/spot/driver";
import { driver as volcengine } from "@/lib/clouds/volcengine/driver";
import { stateStore } from "@/lib/engine/internals/state-store";
import { locateCli } from "@/lib/engine/locate-cli";
import { connect } from "@/lib/entry/client/connection";
import { post } from "@/lib/identity/notifications/webhooks";
import { readSettings } from "@/lib/platform/settings";
import { useProxy } from "../support/proxy";
import { problemOf } from "../support/slipway";

const key = { accessKeyId: "key", accessKeySecret: "a-long-enough-secret" };
const message = { title: "", text: "", link: "" };

function resolveTo(...addresses) {
  const lookup = vi
    .spyOn(dns, "lookup")
    .mockResolvedValue(addresses.map((address) => ({ address, family: isIP(address) })));
  onTestFinished(() => lookup.mockRestore());
}

test.each([
  ["sts.cn-hangzhou.aliyuncs.com", alibaba, { site: "china", ...key }, { AccountId: "42" }],
  ["open.volcengineapi.com", volcengine, key, { ResponseMetadata: {}, Result: { AccountId: 42 } }],
  ["api.spotinst.io", spot, { accountId: "act-42424242", token: "a-long-enough-token" }, { response: {} }],
])("calls to %s go through a tunnel", async (host, driver, credentials, answer) => {
  const proxy = await useProxy([host], () => [200, answer]);
  expect(await driver.connect(credentials, {}).identify()).toContain("42");
  // Spot asks three clouds' lists at once, and takes the first answer.
  await expect.poll(() => proxy.requests).toHaveLength(driver === spot ? 3 : 1);
  expect(new Set(proxy.tunnels)).toEqual(new Set([`${host}:443`]));
  expect(proxy.authorization).toBe(`Basic ${btoa("slipway:proxy-password")}`);
  expect(proxy.requests[0].headers).not.toHaveProperty("proxy-authorization");
});

test("a proxy's refusal is told as the proxy's, without its password", async () => {
  const proxy = await useProxy(["open.volcengineapi.com"]);
  proxy.refusal = 407;
  expect((await problemOf(volcengine.connect(key, {}).identify())).params).toMatchObject({
    code: "Unreachable",
    message: "The proxy refused to connect to open.volcengineapi.com (HTTP 407).",
  });
});

test("a cluster's API server is reached by its address, with the cluster's authority and the user's certificate", async () => {
  let presented;
  const proxy = await useProxy(["192.0.2.1"], ({ socket }) => {
    presented = socket.getPeerCertificate().subject.CN;
    return [200, { items: [] }];
  });
  const data = btoa(proxy.pem);
  const clusterAt = (server) =>
    connectKubernetes(async () =>
      JSON.stringify({
        clusters: [{ cluster: { server, "certificate-authority-data": data } }],
        users: [{ user: { "client-certificate-data": data, "client-key-data": data } }],
      }),
    );
  await clusterAt("https://192.0.2.1:6443").nodes();
  expect([proxy.tunnels[0], presented]).toEqual(["192.0.2.1:6443", "proxy"]);
  expect((await problemOf(clusterAt("https://192.0.2.2:6443").nodes())).params.message).toContain(
    "does not match certificate",
  );
});

test("the state store is read and written through the proxy", async () => {
  const proxy = await useProxy(["bucket.s3.test"], ({ method }) => [200, method === "GET" ? "state" : ""]);
  const store = stateStore({ PULUMI_BACKEND_URL: "s3://bucket?endpoint=s3.test", AWS_ACCESS_KEY_ID: "key" });
  await store.write("lab", "état");
  expect(await store.read("lab")).toBe("state");
  expect(proxy.requests[0]).toMatchObject({
    method: "PUT",
    body: "état",
    headers: { authorization: expect.stringContaining("Credential=key/") },
  });
});

test("a webhook's tunnel leads to the address that was checked, so the proxy resolves no name", async () => {
  const proxy = await useProxy(["chat.test"]);
  resolveTo("192.0.2.1");
  await post("slack", { address: "https://chat.test/secure" }, message, ["192.0.2.0/24"]);
  await post("slack", { address: "http://chat.test/plain" }, message, ["192.0.2.0/24"]);
  expect(proxy.tunnels).toEqual(["192.0.2.1:443", "192.0.2.1:80"]);
  expect(proxy.requests.map(({ url }) => url.href)).toEqual([
    "https://chat.test/secure",
    "http://chat.test/plain",
  ]);
});

test("a webhook's tunnel takes IPv4 where the name has both kinds of address", async () => {
  const proxy = await useProxy(["chat.test"]);
  resolveTo("2001:db8::1", "192.0.2.1");
  await post("slack", { address: "https://chat.test/" }, message, ["2001:db8::/32", "192.0.2.0/24"]);
  expect(proxy.tunnels).toEqual(["192.0.2.1:443"]);
});

test("a webhook whose name has a private address does not reach the proxy", async () => {
  const proxy = await useProxy(["chat.test"]);
  resolveTo("192.0.2.1", "127.0.0.1");
  const sent = post("slack", { address: "https://chat.test/" }, message, ["192.0.2.1"]);
  expect((await problemOf(sent)).code).toBe("privateAddress");
  expect(proxy.tunnels).toEqual([]);
});

test("sign-in reaches both kinds of provider through the proxy", async () => {
  const proxy = await useProxy(["sso.test", "api.github.com"], ({ url }) => [
    200,
    url.pathname.startsWith("/user/") ? [] : { issuer: "https://sso.test", id: 1, login: "ada" },
  ]);
  const [oidc, github] = ssoProviders({
    ...readSettings({}),
    SLIPWAY_OIDC_ISSUER: "https://sso.test",
    SLIPWAY_GITHUB_CLIENT_ID: "app",
  });
  // next-auth hands a provider's options to its client in this way.
  for (const { httpOptions } of [github, oidc]) {
    custom.setHttpOptionsDefaults(httpOptions);
    expect((await Issuer.discover(oidc.wellKnown)).issuer).toBe("https://sso.test");
  }
  expect(await github.userinfo.request({ tokens: {} })).toMatchObject({ name: "ada" });
  expect(new Set(proxy.tunnels)).toEqual(new Set(["sso.test:443", "api.github.com:443"]));
});

test("the command line reaches its server through the proxy", async () => {
  await useProxy(["slipway.test"], () => [200, { items: [] }]);
  vi.stubEnv("SLIPWAY_URL", "https://slipway.test");
  vi.stubEnv("SLIPWAY_TOKEN", "token");
  expect(await (await connect()).api("GET", "deployments")).toEqual({ items: [] });
});

test("Pulumi's installer comes through the proxy, and is given the proxy", async () => {
  const installer = `PATH=/usr/bin:/bin; test -n "$HTTPS_PROXY" && install -D /bin/true "$3/bin/pulumi"`;
  await useProxy(["get.pulumi.com"], () => [200, installer]);
  const ownDir = mkdtempSync(join(tmpdir(), "slipway-cli-"));
  onTestFinished(() => rmSync(ownDir, { recursive: true }));
  vi.stubEnv("PATH", ownDir);
  expect(await locateCli({ ownDir, onProgress() {} })).toBe(join(ownDir, "bin/pulumi"));
});
