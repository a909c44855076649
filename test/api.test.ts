import { execFile } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { Validator } from "@seriousme/openapi-schema-validator";
import Ajv from "ajv/dist/2020";
import { uniq } from "es-toolkit";
import openapiTS, { astToString } from "openapi-typescript";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { BLUEPRINT_IDS } from "@/lib/blueprints/registry";
import { openApiDocument } from "@/lib/entry/api/openapi";
import { ROUTES } from "@/lib/entry/api/routes";
import { PACKAGE_ROOT } from "@/lib/platform/paths";
import { LACKS_CURL } from "./support/needs";
import { filesHolding } from "./support/planted";
import { Server } from "./support/server";
import { ADMIN, ADMIN_TOKEN, Caller, UNATTENDED } from "./support/web";

const server = new Server({ ...UNATTENDED, SLIPWAY_TRUSTED_PROXIES: "127.0.0.1" });
const admin = new Caller(server, ADMIN_TOKEN);
beforeAll(() => server.start());
afterAll(() => server.remove());

test("the OpenAPI document is valid, and needs no token", async () => {
  expect(
    await new Validator().validate(await (await fetch(`${server.url}/api/v1/openapi.json`)).json()),
  ).toEqual({ valid: true });
});

test.for(["%ED%A0%80", "%", "%zz", "%ff"])("a path with %s in it is an unknown one", async (text) => {
  const refused = await admin.request("GET", `/runs/${text}`);
  expect([refused.status, (await refused.json()).code]).toEqual([404, "notFound"]);
  const reader = new Caller(server);
  await reader.signIn(ADMIN);
  for (const path of [`/runs/${text}`, `/deployments/${text}/edit`, `/new/${text}`, `/${text}`]) {
    const page = await reader.fetch(path);
    expect([path, page.status]).toEqual([path, 404]);
  }
  expect((await reader.fetch(`/open/${text}/${text}`)).status).toBe(307);
  expect((await reader.call(text)).problem.code).toBe("notFound");
});

test("a method that no route has is refused", async () => {
  const [answer] = await once(
    request(`${server.url}/api/v1/accounts`, { method: "TRACE" }).end(),
    "response",
  );
  expect(answer.resume().statusCode).toBe(405);
});

test("an overlong address gets an answer that the description has", async () => {
  const answer = await admin.request("GET", `/audit?search=${"x".repeat(20_000)}`);
  expect([answer.status, await answer.text()]).toEqual([431, ""]);
  expect(openApiDocument().paths["/audit"].get.responses[431]).toEqual({ description: expect.any(String) });
});

test.skipIf(LACKS_CURL)(
  "the manual's commands provision a cluster, and the answers fit their schemas",
  async () => {
    const [, script] = /## A cluster with curl[^]*?```sh\n([^]*?)```/.exec(
      readFileSync("docs/api.md", "utf8"),
    );
    const { stdout } = await promisify(execFile)("sh", ["-ec", script], {
      env: { PATH: process.env.PATH, SLIPWAY_URL: server.url, TOKEN: ADMIN_TOKEN },
    });
    expect(stdout).toMatch(/succeeded[^]*ssh -i lab-key\.pem/);
    const [{ id: deploymentId }] = (await admin.api("GET", "/deployments")).data;
    const values = {
      deploymentId,
      accountId: (await admin.account()).id,
      runId: (await admin.api("GET", `/deployments/${deploymentId}/runs`)).data[0].id,
    };
    const { components } = await (await fetch(`${server.url}/api/v1/openapi.json`)).json();
    const ajv = new Ajv({ strict: false, validateFormats: false });
    values.list = "zones";
    const text = "blueprint: shared-storage\nname: files\nregion: cn-hangzhou\nspec: {}";
    values.id = (await admin.api("POST", "/speculative-plans", { text })).id;
    values.userId = (await admin.api("GET", "/members")).data[0].id;
    values.snapshotId = (await admin.api("GET", `/deployments/${deploymentId}/snapshots`)).data[0].id;
    const path = `/deployments/${deploymentId}`;
    const opening = await admin.api("PATCH", path, { spec: { sshSources: ["198.51.100.7/32"] } });
    await admin.apply(await admin.rested(opening.runId));
    await admin.api("POST", `${path}/users`, { name: "worker", memberId: values.userId });
    await admin.api("POST", `${path}/jobs`, { name: "greeting", script: "echo hello", user: "worker" });
    values.jobId = await vi.waitFor(async () => (await admin.api("GET", `${path}/jobs`)).data[0].id, 60_000);
    values.queue = "compute";
    const queries = {
      "/accounts/{accountId}/catalog/{list}": "region=cn-hangzhou",
      "/advice": `accountId=${values.accountId}`,
      "/costs": "from=2026-12-01&to=2026-12-31",
      "/deployments/{deploymentId}/files/text": "path=.ssh/authorized_keys",
      "/showback": "month=2026-12",
    };
    await admin.api("POST", "/collections");
    await expect
      .poll(() => admin.api("GET", `/deployments/${deploymentId}/fleet`), { timeout: 60_000 })
      .toHaveProperty("nodes");
    const group = await admin.api("POST", "/deployments", {
      ...(await admin.lifeOf("elastigroup-aws")),
      name: "group",
    });
    await admin.apply(await admin.rested(group.runId));
    await admin.api("PUT", `/deployments/${group.deploymentId}/following`, {});
    for (const { path, output } of ROUTES.filter(({ method }) => method === "GET")) {
      const own = path.endsWith("/following") ? group : values;
      const filled = path.replace(/\{(\w+)\}/g, (_match, name) => own[name]);
      const answer = await admin.api("GET", `${filled}?${queries[path] ?? ""}`);
      expect(ajv.validate({ ...output, components }, answer), `${path}: ${ajv.errorsText()}`).toBe(true);
    }
    const edit = await admin.rested(
      (await admin.api("PATCH", `/deployments/${deploymentId}`, { spec: { idleInterval: 15 } })).runId,
    );
    expect(edit.plan.steps.filter(({ action }) => action !== "same")).toMatchObject([
      { name: "cluster", action: "update" },
    ]);
    expect(
      (await admin.api("GET", `/deployments/${deploymentId}/runs`)).data.map(({ number }) => number),
    ).toEqual([3, 2, 1]);
    expect((await admin.api("GET", "/audit?action=revision&limit=1")).data).toMatchObject([
      {
        token: "SLIPWAY_ADMIN_TOKEN",
        address: "127.0.0.1",
        target: "lab",
        user: { email: ADMIN.email },
        details: { changes: [{ path: "idleInterval", after: 15 }] },
      },
    ]);
  },
);

test("a client that is generated from the document passes the type checker, and deploys", async () => {
  const folder = mkdtempSync(join(PACKAGE_ROOT, ".cache/client-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const node = (...args) =>
    promisify(execFile)(process.execPath, args, {
      cwd: folder,
      env: { SLIPWAY_URL: server.url, TOKEN: ADMIN_TOKEN },
    });
  writeFileSync(
    join(folder, "api.d.ts"),
    astToString(
      await openapiTS(await (await fetch(`${server.url}/api/v1/openapi.json`)).text(), {
        defaultNonNullable: false,
      }),
    ),
  );
  copyFileSync(join(PACKAGE_ROOT, "test/support/api-client.ts"), join(folder, "main.ts"));
  await node(
    join(PACKAGE_ROOT, "node_modules/typescript/bin/tsc"),
    "--strict",
    "--skipLibCheck",
    "--types",
    "node",
    "--module",
    "esnext",
    "--target",
    "es2023",
    "--moduleResolution",
    "bundler",
    "main.ts",
  );
  expect((await node("main.js")).stdout).toBe("succeeded ready\n");
});

test("a page's call refuses deep nesting too, and any body that another site's form could send", async () => {
  const browser = new Caller(server);
  await browser.signIn(ADMIN);
  const send = async (path, type, body) =>
    (await (await browser.fetch(path, { method: "POST", headers: { "content-type": type }, body })).json())
      .problem;
  const deep = `{"spec":{"a":${"[".repeat(50_000)}${"]".repeat(50_000)}}}`;
  for (const path of ["/api/operations/planDeployment", "/api/links/completeSetup"])
    expect((await send(path, "application/json", deep)).issues).toMatchObject([{ code: "tooDeep" }]);
  for (const type of ["text/plain", "text/plain; application/json", "application/x-www-form-urlencoded"])
    expect((await send("/api/operations/renameTeam", type, '{"name":"Forged"}')).issues).toEqual([
      { path: "", code: "notJson" },
    ]);
  const preflight = await browser.fetch("/api/operations/renameTeam", {
    method: "OPTIONS",
    headers: { origin: "https://elsewhere.example", "access-control-request-method": "POST" },
  });
  expect(preflight.headers.get("access-control-allow-origin")).toBeNull();
});

test("each blueprint's schema takes its presets and no unknown field", async () => {
  const { data } = await admin.api("GET", "/blueprints");
  expect(data.map(({ id }) => id)).toEqual(BLUEPRINT_IDS);
  for (const { schema, presets } of data) {
    const fits = new Ajv({ strict: false }).compile({ ...schema, required: [] });
    for (const preset of Object.values(presets)) {
      expect(fits(preset), JSON.stringify(fits.errors)).toBe(true);
      expect(fits({ ...preset, nonsense: 1 })).toBe(false);
    }
  }
});

test("one key plans once, however often and however fast it is sent", async () => {
  const request = {
    name: "once",
    blueprintId: "elastigroup-gcp",
    accountId: (await admin.account("spot")).id,
    region: "us-central1",
    preset: "batch",
  };
  const send = (body) => admin.request("POST", "/deployments", body, { "idempotency-key": "k" });
  expect((await send({ ...request, preset: "none" })).status).toBe(422);
  const racing = await Promise.all([send(request), send(request), send(request)]);
  expect(racing.map(({ status }) => status).filter((status) => status !== 409)).toContain(200);
  expect(await (await send(request)).json()).toEqual(await racing.find(({ ok }) => ok).json());
  expect((await (await send({ ...request, name: "twice" })).json()).code).toBe("keyReused");
  expect((await admin.api("GET", "/audit?action=deployment.create&search=ONCE")).data).toHaveLength(1);
});

test.each(["/deployments", "/accounts", "/audit", "/blueprints"])("%s pages by cursor", async (path) => {
  const seen = [];
  for (let cursor = ""; cursor !== null;) {
    const page = await admin.api("GET", `${path}?limit=1${cursor && `&cursor=${cursor}`}`);
    seen.push(...page.data.map(({ id }) => id));
    cursor = page.nextCursor;
  }
  expect(seen.length).toBeGreaterThan(1);
  expect(seen).toEqual((await admin.api("GET", path)).data.map(({ id }) => id));
});

test.each([
  [
    "POST",
    "/invitations",
    '{"email":"nobody","role":"admin"}',
    422,
    { issues: [{ path: "email", message: "Enter an email address." }] },
  ],
  [
    "POST",
    "/invitations",
    '{"emial":"a@example.com"}',
    422,
    { issues: [{ path: "emial", code: "unknownField" }] },
  ],
  ["PATCH", "/team", '{"name":"a\\u0000"}', 422, { issues: [{ path: "name", code: "notText" }] }],
  ["POST", "/deployments", '{"spec":{"userData":"\\ud800"}}', 422, { issues: [{ path: "spec.userData" }] }],
  ["POST", "/invitations", "{", 422, { issues: [{ code: "notJson" }] }],
  ["POST", "/invitations", "a large body", 413, { code: "tooLarge" }],
  ["GET", "/deployments?limit=many", undefined, 422, { issues: [{ path: "limit" }] }],
  ["PUT", "/deployments", undefined, 405, { detail: "This path takes GET, POST." }],
  ["GET", "/nothing", undefined, 404, { title: "Not Found" }],
])("%s %s with %s is a problem", async (method, path, body, status, problem) => {
  const response = await admin.fetch(`/api/v1${path}`, {
    method,
    body: status === 413 ? " ".repeat(1_100_000) : body,
    headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
  });
  expect([response.status, response.headers.get("content-type")]).toEqual([
    status,
    "application/problem+json",
  ]);
  expect(await response.json()).toMatchObject({ status, ...problem });
});

test("a token does what both its scopes and its owner's role allow, and is stored only as a hash", async () => {
  const operator = await admin.invite("operator");
  const reader = new Caller(
    server,
    (await operator.call("createToken", { name: "reader", days: "７", scopes: [] })).data.secret,
  );
  expect((await reader.request("GET", "/deployments")).status).toBe(200);
  expect((await (await reader.request("POST", "/collections")).json()).code).toBe("outOfScope");
  expect(
    (await operator.call("createToken", { name: "more", days: 7, scopes: ["manageTeam"] })).problem.code,
  ).toBe("forbidden");
  await admin.api("PATCH", `/members/${operator.id}`, { role: "viewer" });
  expect((await (await operator.request("POST", "/collections")).json()).code).toBe("forbidden");
  expect([...filesHolding(server.folder, reader.token), ...filesHolding(server.folder, ADMIN_TOKEN)]).toEqual(
    [],
  );
});

test("removing a member ends their cookie, their token and their open log at once", async () => {
  const viewer = await admin.invite("viewer");
  const run = await admin.planCluster("watched");
  await admin.api("PUT", `/accounts/${run.deployment.account.id}/fault`, { fault: "slow" });
  await admin.api("POST", `/runs/${run.id}/confirm`);
  const stream = await viewer.fetch(`/api/runs/${run.id}/events`);
  await admin.api("DELETE", `/members/${viewer.id}`);
  expect(await stream.text()).not.toContain('"last":true');
  expect((await viewer.request("GET", "/deployments")).status).toBe(401);
  expect((await viewer.call("listAccounts")).problem.code).toBe("unauthenticated");
  expect(await viewer.signIn({ email: viewer.email, password: ADMIN.password })).toBe("noTeam");
});

test("wrong passwords are throttled by the address that the trusted proxy saw", async () => {
  const from = (address, password) =>
    new Caller(server).signIn(
      { ...ADMIN, password },
      { "x-forwarded-for": `${crypto.randomUUID()}, ${address}`, "x-slipway-address": crypto.randomUUID() },
    );
  const guesses = await Promise.all(Array.from({ length: 7 }, () => from("203.0.113.9", "a guess")));
  expect(guesses.sort()).toEqual(["throttled:15", "throttled:15", ...Array(5).fill("wrongPassword")]);
  expect(await from("203.0.113.9", ADMIN.password)).toMatch(/^throttled/);
  expect(await from("203.0.113.10", ADMIN.password)).toBeNull();
  expect((await admin.api("GET", "/audit?action=user.signIn&limit=1")).data[0].address).toBe("203.0.113.10");
});

test("the command line's link resets a password once, while the server runs", async () => {
  const { stdout } = await server.command("reset-password", " Admin@Example.com");
  const input = { code: stdout.trim().split("#code=")[1], password: "another long password" };
  const browser = new Caller(server);
  await browser.signIn(ADMIN);
  for (let guess = 0; guess < 6; guess++) await new Caller(server).signIn({ ...ADMIN, password: "a guess" });
  expect(await admin.callByLink("resetPassword", input)).toEqual({ data: { email: ADMIN.email } });
  expect((await admin.callByLink("resetPassword", input)).problem.code).toBe("linkSpent");
  expect((await browser.call("listAccounts")).problem.code).toBe("unauthenticated");
  expect(await browser.signIn({ ...ADMIN, password: input.password })).toBeNull();
});

test("every script of a page carries a nonce that is used once", async () => {
  const [one, other] = [await fetch(`${server.url}/sign-in`), await fetch(`${server.url}/sign-in`)];
  const [, nonce] = /script-src 'nonce-(.*?)' 'strict-dynamic';/.exec(
    one.headers.get("content-security-policy"),
  );
  expect(other.headers.get("content-security-policy")).not.toContain(nonce);
  expect(
    uniq((await one.text()).match(/<script.*?>/g).map((tag) => tag.includes(`nonce="${nonce}"`))),
  ).toEqual([true]);
});
