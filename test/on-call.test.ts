import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { addMinutes } from "date-fns";
import { eq } from "drizzle-orm";
import { afterAll, describe, expect, test } from "vitest";
import { listAudit } from "@/lib/entry/administration/list-audit";
import {
  addChannel,
  listChannels,
  listDeliveries,
  redeliver,
  testChannel,
} from "@/lib/identity/notifications/channels";
import { queueDueDeliveries } from "@/lib/identity/notifications/deliver";
import { queueAlertmanagers } from "@/lib/monitoring/alerts/alertmanagers";
import { acknowledgeAlert, silenceAlert, unsilenceAlert } from "@/lib/monitoring/alerts/handle-alert";
import { listAlerts } from "@/lib/monitoring/alerts/list-alerts";
import { reconcile } from "@/lib/monitoring/alerts/reconcile";
import { silences } from "@/lib/monitoring/tables";
import { startDaemon } from "./support/daemon";
import { LACKS_PROMETHEUS } from "./support/needs";
import { freePort } from "./support/ports";
import { Server } from "./support/server";
import { problemOf, useSlipwayWithFakeEngine } from "./support/slipway";
import { ADMIN_TOKEN, Caller, UNATTENDED } from "./support/web";

const slipway = useSlipwayWithFakeEngine({ SLIPWAY_WEBHOOK_ALLOWED: "127.0.0.1" });
const poll = (read) => expect.poll(read, { timeout: 30_000 });

const posts = [];
const refusing = new Set();
const receiver = createServer(async (request, response) => {
  const body = await json(request);
  if (!refusing.has(request.url)) posts.push({ path: request.url, body });
  response.writeHead(refusing.has(request.url) ? 503 : 200).end();
}).listen(0, "127.0.0.1");
await once(receiver, "listening");
afterAll(() => receiver.close());
const hook = `http://127.0.0.1:${receiver.address().port}`;
const heardAt = (path) => posts.filter((post) => post.path === `/${path}`).map(({ body }) => body);

/** A team with one deployment, whose fleet a test can make short and whole again. */
async function onCall() {
  const team = await slipway.newTeam();
  const tags = [{ key: "env", value: "prod" }];
  const { id: deploymentId, account } = await team.deploy("volcengine-ecs", "render", {
    keyPairName: "lab-key",
    tags,
  });
  const short = { kind: "belowTarget", deploymentId, sandbox: true, params: { running: 1, wanted: 4 } };
  const review = (conditions, at) => reconcile(team.ctx, team.actor.teamId, account.id, conditions, at);
  return Object.assign(team, {
    accountId: account.id,
    async fire() {
      await review([short], addMinutes(new Date(), -10));
      await review([short], new Date());
      return (await listAlerts(team.ctx, {})).data[0];
    },
    resolve: () => review([], new Date()),
    channel: (name, more = {}) =>
      addChannel(team.ctx, {
        ...{ name, kind: "webhook", topics: ["interruptions"], secret: "a-secret-for-signing" },
        ...{ address: `${hook}/${name}`, ...more },
      }),
    sent: async () =>
      (await listDeliveries(team.ctx, {})).data.map(({ to, resolved }) => `${to} ${resolved}`).sort(),
  });
}

test("a tag filter that could be read in two ways is refused, because it might never match", async () => {
  const team = await onCall();
  for (const tags of [
    "env:prod",
    "team=ml, env： prod",
    "env prod",
    "=prod",
    "env==prod",
    "env!=prod",
    "env=prod team=ml",
    "env=prod team:ml",
  ])
    expect((await problemOf(team.channel("typed", { tags }))).issues).toMatchObject([
      { path: "tags", code: "tagFilter" },
    ]);
  await team.channel("pair", { tags: "acs:env=prod:eu, Cost centre = Lab 2" });
  await team.channel("key", { tags: ["acs:env"] });
  expect((await listChannels(team.ctx)).map(({ tags }) => tags)).toEqual(
    expect.arrayContaining([
      [
        { key: "acs:env", value: "prod:eu" },
        { key: "Cost centre", value: "Lab 2" },
      ],
      [{ key: "acs:env" }],
    ]),
  );
});

test("channels within their accounts and tags hear an alert start and end, under one id", async () => {
  const team = await onCall();
  await team.channel("all");
  await team.channel("prod", { accountIds: [team.accountId], tags: " ENV＝prod， env=staging" });
  await team.channel("other-account", { accountIds: [(await team.account("spot")).id] });
  await team.channel("other-tag", { tags: ["env=prod", "team"] });
  const { id, fingerprint } = await team.fire();
  await team.resolve();
  expect(await team.sent()).toEqual(["all false", "all true", "prod false", "prod true"]);

  const alert = { id, fingerprint, kind: "belowTarget", severity: "critical" };
  await poll(async () => (await queueDueDeliveries(team.ctx), heardAt("prod"))).toMatchObject([
    {
      type: "belowTarget",
      data: { alert: { ...alert, status: "firing" }, title: "Critical: Below target · render · Sandbox" },
    },
    {
      type: "alertResolved",
      data: { alert: { ...alert, status: "resolved" }, title: expect.stringMatching(/^Resolved/) },
    },
  ]);
  expect(await team.notices()).toEqual(["belowTarget"]);
  expect(await team.fire()).toMatchObject({ fingerprint, id: expect.not.stringContaining(id) });
});

test("an alert's end waits for its start to be delivered", async () => {
  const team = await onCall();
  refusing.add("/flaky");
  await team.channel("flaky");
  await team.fire();
  const deliveries = async () => (await listDeliveries(team.ctx, {})).data;
  await poll(deliveries).toMatchObject([{ problem: { code: "notDelivered" } }]);
  refusing.clear();
  await team.resolve();
  await poll(async () => Date.parse((await deliveries())[0].dueAt)).toBeGreaterThan(Date.now() + 20_000);
  expect(heardAt("flaky")).toEqual([]);
  for (const [index, { id }] of (await deliveries()).toReversed().entries()) {
    await redeliver(team.ctx, id);
    await poll(async () => (await deliveries()).filter(({ status }) => status === "delivered")).toHaveLength(
      index + 1,
    );
  }
  expect(heardAt("flaky").map(({ type }) => type)).toEqual(["belowTarget", "alertResolved"]);
});

test("a silence covers an alert's return until it runs out, and it and an acknowledgement are audited", async () => {
  const team = await onCall();
  await team.channel("pager");
  const { id: alertId } = await team.fire();
  const member = await team.join("member");
  expect(await problemOf(acknowledgeAlert(member.ctx, alertId))).toMatchObject({ code: "forbidden" });
  expect((await problemOf(silenceAlert(team.ctx, { alertId, hours: 1, reason: " " }))).issues).toMatchObject([
    { path: "reason" },
  ]);
  await acknowledgeAlert(team.ctx, alertId);
  await silenceAlert(team.ctx, { alertId, hours: "1,5", reason: "Stock returns at noon" });
  await team.resolve();
  expect(await team.fire()).toMatchObject({
    acknowledged: null,
    silenced: { by: "Test admin", reason: "Stock returns at noon" },
  });
  await team.resolve();
  await team.fire();
  expect(await team.sent()).toEqual(["pager false", "pager true"]);

  await team.ctx.db.update(silences).set({ until: new Date() }).where(eq(silences.scope, team.accountId));
  expect(await team.fire()).toMatchObject({ silenced: null });
  expect(await team.sent()).toEqual(["pager false", "pager false", "pager true"]);
  expect((await listAudit(team.ctx, { action: "alert" })).data).toMatchObject([
    { action: "alert.silence", target: "render", details: { alertId, reason: "Stock returns at noon" } },
    { action: "alert.acknowledge", target: "render", user: { name: "Test admin" } },
  ]);
});

describe.skipIf(LACKS_PROMETHEUS)("with Prometheus's own programs", () => {
  test("Alertmanager routes an alert, takes its silence, gets it again after a restart, and resolves it", async ({
    onTestFinished,
  }) => {
    const cwd = mkdtempSync(join(tmpdir(), "slipway-alertmanager-"));
    const url = `http://127.0.0.1:${await freePort()}`;
    const route = { receiver: "nobody", group_by: ["..."], group_wait: "0s", group_interval: "1s" };
    const config = {
      route: {
        ...route,
        routes: [{ receiver: "pager", matchers: ['severity="critical"', 'tag_env="prod"'] }],
      },
      receivers: [{ name: "nobody" }, { name: "pager", webhook_configs: [{ url: `${hook}/routed` }] }],
    };
    writeFileSync(join(cwd, "config.yml"), JSON.stringify(config));
    const options = ["--config.file=config.yml", "--storage.path=.", "--cluster.listen-address="];
    const start = () =>
      startDaemon("prometheus-alertmanager", [...options, `--web.listen-address=${new URL(url).host}`], {
        cwd,
        probe: () => fetch(`${url}/-/ready`),
      });
    let stop = await start();
    onTestFinished(async () => (await stop(), rmSync(cwd, { recursive: true })));
    const held = async () => (await fetch(`${url}/api/v2/alerts`)).json();

    const team = await onCall();
    const channel = await team.channel("alertmanager", {
      kind: "alertmanager",
      address: `${url}/#/alerts`,
      secret: "",
    });
    const { id: alertId, fingerprint } = await team.fire();
    const labels = { alertname: "belowTarget", deployment: "render", sandbox: "true", fingerprint };
    await poll(() => heardAt("routed")).toMatchObject([
      {
        status: "firing",
        alerts: [
          { labels, annotations: { alert_id: alertId, description: "1 of 4 wanted nodes are running." } },
        ],
      },
    ]);
    await silenceAlert(team.ctx, { alertId, hours: 2, reason: "Known" });
    await poll(held).toMatchObject([{ status: { state: "suppressed" } }]);
    await acknowledgeAlert(team.ctx, alertId);
    await poll(held).toMatchObject([{ annotations: { acknowledged_by: "Test admin" } }]);
    await unsilenceAlert(team.ctx, alertId);
    await poll(held).toMatchObject([{ status: { state: "active" } }]);
    expect(await (await fetch(`${url}/api/v2/silences`)).json()).toMatchObject([
      { comment: "Test admin: Known" },
    ]);

    await stop();
    await queueAlertmanagers(team.ctx);
    await poll(() => listChannels(team.ctx)).toMatchObject([
      { problem: { params: { cause: "ECONNREFUSED" } } },
    ]);
    stop = await start();
    await queueAlertmanagers(team.ctx);
    await poll(() => heardAt("routed")).toHaveLength(2);
    await team.resolve();
    await poll(() => heardAt("routed").at(-1)).toMatchObject({ status: "resolved", alerts: [{ labels }] });
    expect(await listChannels(team.ctx)).toMatchObject([{ problem: null }]);
    await testChannel(team.ctx, channel.id);
    await poll(held).toMatchObject([{ labels: { alertname: "test", severity: "info" } }]);
  });

  test("the metrics pass promtool, and show a fleet and its money only to a token", async ({
    onTestFinished,
  }) => {
    const port = await freePort();
    const server = new Server({ ...UNATTENDED, SLIPWAY_METRICS_PORT: String(port) });
    onTestFinished(() => server.remove());
    await server.start();
    const admin = new Caller(server, ADMIN_TOKEN);
    await admin.api("PATCH", "/team", { name: 'The "lab" \\ 团队' });
    const life = await admin.lifeOf("ack-node-pool");
    const spec = { ...life.spec, spotStrategy: "SpotAsPriceGo" };
    await admin.apply(
      await admin.rested((await admin.api("POST", "/deployments", { ...life, spec, name: "pool" })).runId),
    );
    await admin.api("PUT", "/budgets", { currency: "CNY", sandbox: true, amount: 1 });
    await admin.api("POST", "/collections", {});

    const scrape = (token?) =>
      fetch(`http://127.0.0.1:${port}/metrics`, { headers: token && { authorization: `Bearer ${token}` } });
    await poll(async () => (await scrape(ADMIN_TOKEN)).text()).toMatch(
      /^slipway_nodes\{deployment="pool".*\} 2$/m,
    );
    const [open, whole, fleet] = await Promise.all(
      [scrape(), scrape(ADMIN_TOKEN), admin.request("GET", "/metrics")].map(async (response) =>
        (await response).text(),
      ),
    );
    for (const input of [open, whole, fleet])
      expect(spawnSync("promtool", ["check", "metrics"], { input, encoding: "utf8" })).toMatchObject({
        status: 0,
        stderr: "",
      });
    expect(open).not.toMatch(/CNY|deployment="/);
    expect([(await scrape("guess")).status, (await fetch(`${server.url}/api/v1/metrics`)).status]).toEqual([
      401, 401,
    ]);

    const valueOf = (name) =>
      Number(new RegExp(`^slipway_${name}\\{.*team="The .*\\} (.+)$`, "m").exec(fleet)[1]);
    const [{ hourly }] = (await admin.api("GET", "/overview")).purses;
    expect(["spot_ratio", "interruptions_total", "budget_amount", "open_alerts"].map(valueOf)).toEqual([
      1, 0, 1, 1,
    ]);
    expect(valueOf("burn_rate")).toBeCloseTo(Number(hourly));
  });
});
