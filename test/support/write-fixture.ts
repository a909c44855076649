import { execFileSync } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { brotliCompressSync, constants } from "node:zlib";
import { delay, omit } from "es-toolkit";
import { PACKAGE_ROOT } from "@/lib/platform/paths";
import { Server } from "./server";
import { ADMIN_TOKEN, Caller, UNATTENDED } from "./web";

// Writes a data folder for test/upgrade.test.ts: `npm run build && npx tsx test/support/write-fixture.ts NAME`.
// Pulumi records the checkout's path in state, so run it from a checkout at a neutral one.

const server = new Server(UNATTENDED, mkdtempSync(join(tmpdir(), "slipway-")));
await server.start();
const admin = new Caller(server, ADMIN_TOKEN);
const ids = {};
for (const { id } of (await admin.api("GET", "/blueprints")).data) {
  const request = await admin.lifeOf(id);
  ids[id] = (
    await admin.apply(
      await admin.rested((await admin.api("POST", "/deployments", { ...request, name: id })).runId),
    )
  ).deployment.id;
  if (id === "ehpc-cluster")
    await admin.api("POST", "/templates", {
      ...omit(request, ["preset"]),
      spec: (await admin.api("GET", `/deployments/${ids[id]}`)).spec,
      name: "Locked",
      openFields: ["computeCount"],
    });
}
await admin.invite("operator", "operator@example.com");
const member = await admin.invite("member", "member@example.com");
await admin.api("PUT", `/deployments/${ids["ehpc-cluster-v2"]}/shares`, { userIds: [member.id] });
const scaling = await admin.api("PATCH", `/deployments/${ids["elastigroup-gcp"]}`, {
  spec: { desiredCapacity: 3 },
  until: "2099-01-01T00:00:00Z",
});
await admin.apply(await admin.rested(scaling.runId));
await admin.api("PUT", `/deployments/${ids["ack-node-pool"]}/schedule`, {
  timeZone: "Asia/Shanghai",
  entries: [{ days: [6], time: "03:00", sizes: { desiredSize: 2 } }],
});
await admin.api("PUT", `/deployments/${ids["volcengine-ecs"]}/expiry`, { days: 3650 });
await admin.api("PUT", "/policy", { destructive: true, nodes: { effect: "warn", most: 5 } });
await admin.api("PUT", "/budgets", { currency: "CNY", sandbox: true, amount: 5000 });
await admin.api("POST", "/channels", {
  name: "Ops",
  kind: "slack",
  topics: ["drift"],
  address: "https://hooks.example.invalid/1",
});
await admin.api("POST", "/collections");
while ((await admin.api("GET", "/collections")).length < 15) await delay(500);
await server.stop();

const tar = execFileSync(
  "tar",
  [
    "-c",
    "--owner=0",
    "--group=0",
    "--exclude=*.bak",
    "--exclude=history",
    "-C",
    server.folder,
    "secret.key",
    "database",
    "state",
    "sandbox",
  ],
  { maxBuffer: Infinity },
);
writeFileSync(
  join(PACKAGE_ROOT, `test/fixtures/releases/${process.argv[2]}.tar.br`),
  brotliCompressSync(tar, {
    params: { [constants.BROTLI_PARAM_QUALITY]: 9, [constants.BROTLI_PARAM_LGWIN]: 24 },
  }),
);
await server.remove();
