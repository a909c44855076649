import { createHmac, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { and, eq, isNotNull } from "drizzle-orm";
import { countBy, without } from "es-toolkit";
import { SMTPServer } from "smtp-server";
import { Webhook } from "standardwebhooks";
import { afterAll, expect, test } from "vitest";
import { requestPasswordReset, resetPassword } from "@/lib/identity/auth/change-password";
import { acceptInvitation, invite } from "@/lib/identity/auth/invitations";
import { CHANNEL_KINDS } from "@/lib/identity/core/notification-kinds";
import { addChannel, listDeliveries, redeliver, testChannel } from "@/lib/identity/notifications/channels";
import { queueDueDeliveries } from "@/lib/identity/notifications/deliver";
import { countUnread, listInbox, markRead } from "@/lib/identity/notifications/inbox";
import { notify } from "@/lib/identity/notifications/notify";
import { post } from "@/lib/identity/notifications/webhooks";
import { deliveries } from "@/lib/identity/tables";
import { saveBudget } from "@/lib/monitoring/budgets/budgets";
import { billLines } from "@/lib/monitoring/tables";
import { dayOf } from "@/lib/platform/calendar";
import { filesHolding } from "../support/planted";
import { problemOf, useSlipwayWithFakeEngine } from "../support/slipway";

const [posts, mails] = [[], []];
let refusals = [];

const receiver = createServer(async (request, response) => {
  posts.push({
    url: new URL(request.url, "http://receiver"),
    headers: request.headers,
    body: await text(request),
  });
  const [status, body, headers] = refusals.shift() ?? [200, "ok"];
  response.writeHead(status, headers).end(body);
}).listen(0, "127.0.0.1");
const mailer = new SMTPServer({
  authOptional: true,
  disabledCommands: ["STARTTLS"],
  disableReverseLookup: true,
  onData: (stream, { envelope }, done) =>
    void text(stream)
      .then((raw) => mails.push({ to: envelope.rcptTo.map(({ address }) => address), raw }))
      .then(() => done()),
});
await Promise.all([once(receiver, "listening"), once(mailer.listen(0, "127.0.0.1"), "listening")]);
const hook = `http://127.0.0.1:${receiver.address().port}`;
const slipway = useSlipwayWithFakeEngine({
  SLIPWAY_WEBHOOK_ALLOWED: "127.0.0.1",
  SLIPWAY_SMTP_URL: `smtp://127.0.0.1:${mailer.server.address().port}`,
});
afterAll(() => [receiver, mailer].forEach((server) => server.close()));

const secret = "a-secret-for-signing";
const sign = (key, message) => createHmac("sha256", key).update(message).digest("base64");
const postTo = (path) => posts.find(({ url }) => url.pathname === path);
const poll = (read) => expect.poll(read, { timeout: 30_000 });

test("each channel gets its topics in its own format, signed, with a user's text kept as text", async () => {
  const team = await slipway.newTeam();
  for (const kind of without(CHANNEL_KINDS, "alertmanager")) {
    await addChannel(team.ctx, {
      name: kind,
      kind,
      secret,
      topics: ["approvals"],
      locale: kind === "wecom" ? "zh-CN" : "en",
      address: kind === "email" ? "list@example.com" : `${hook}/${kind}?access_token=planted-token`,
    });
  }
  await addChannel(team.ctx, { name: "deaf", kind: "slack", topics: ["budgets"], address: `${hook}/deaf` });
  await notify(team.ctx, {
    subject: {},
    teamId: team.actor.teamId,
    kind: "commented",
    sandbox: false,
    path: "/runs/1",
    params: { by: "Guest", number: 1, comment: "<!channel> a & b" },
  });
  await poll(async () => (await listDeliveries(team.ctx, {})).data.map(({ status }) => status)).toEqual(
    Array(7).fill("delivered"),
  );

  const content = `New comment\nGuest on run #1: ‹!channel› a & b\nhttp://127.0.0.1:3000/open/${team.actor.teamId}/runs/1`;
  expect(JSON.parse(postTo("/slack").body)).toEqual({ text: content.replace("&", "&amp;") });
  expect(JSON.parse(postTo("/wecom").body).text.content).toContain("Guest 评论了运行 #1");
  const { timestamp, ...query } = Object.fromEntries(postTo("/dingtalk").url.searchParams);
  expect(query).toEqual({ access_token: "planted-token", sign: sign(secret, `${timestamp}\n${secret}`) });
  const feishu = JSON.parse(postTo("/feishu").body);
  expect(feishu).toMatchObject({
    sign: sign(`${feishu.timestamp}\n${secret}`, ""),
    content: { text: content },
  });
  const { headers, body } = postTo("/webhook");
  expect(headers["webhook-signature"]).toBe(
    `v1,${sign(secret, `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`)}`,
  );
  expect(mails.flatMap(({ to }) => to).sort()).toEqual([
    `${team.actor.userId}@example.com`,
    "list@example.com",
  ]);
  expect(mails[0].raw).toContain("Subject: New comment");
  expect(filesHolding(slipway.folder, "planted-token")).toEqual([]);
});

test("an alert reaches mail and each chat, with its budget named and its sums as money", async () => {
  const team = await slipway.newTeam();
  for (const kind of CHANNEL_KINDS)
    await addChannel(team.ctx, {
      name: kind,
      kind,
      secret,
      topics: ["budgets"],
      address: kind === "email" ? "money@example.com" : `${hook}/alert-${kind}`,
    });
  const { id: accountId } = await team.account();
  await team.ctx.db.insert(billLines).values({
    teamId: team.actor.teamId,
    accountId,
    day: dayOf(new Date()),
    resourceId: "i-1",
    product: "ecs",
    oneOff: true,
    name: "",
    currency: "USD",
    sandbox: true,
    amount: "12345.678",
    tags: {},
  });
  await saveBudget(team.ctx, { currency: "USD", sandbox: true, amount: 3000 });
  await poll(async () => (await listDeliveries(team.ctx, {})).data.map(({ status }) => status)).toEqual(
    Array(7).fill("delivered"),
  );

  const sentence = "$12,345.68 is spent, which uses up the team’s budget of $3,000.00.";
  for (const kind of without(CHANNEL_KINDS, "email", "alertmanager"))
    expect(postTo(`/alert-${kind}`).body, kind).toContain(sentence);
  const { raw } = mails.find(({ to }) => to.includes("money@example.com"));
  expect(decodeURIComponent(raw.replaceAll("=\r\n", "").replace(/=([\dA-F]{2})/g, "%$1"))).toContain(
    sentence,
  );
});

test("a refused delivery shows why, and is tried again when due, six times at most", async () => {
  const team = await slipway.newTeam();
  const { id } = await addChannel(team.ctx, {
    name: "bot",
    kind: "dingtalk",
    topics: ["drift"],
    address: `${hook}/flaky`,
  });
  const latest = async () => (await listDeliveries(team.ctx, {})).data[0];
  const causes = ["310000 sign not match", "HTTP 302", "HTTP 500", "HTTP 501", "HTTP 502", "HTTP 503"];
  refusals = [
    [200, '{"errcode":310000,"errmsg":"sign not match"}'],
    [302, "", { location: `${hook}/elsewhere` }],
    [500],
    [501],
    [502],
    [503],
  ];
  await testChannel(team.ctx, id);
  for (const [index, cause] of causes.entries()) {
    await poll(latest).toMatchObject({
      tries: index + 1,
      status: index < 5 ? "pending" : "failed",
      problem: { params: { cause } },
    });
    await team.ctx.db.update(deliveries).set({ dueAt: new Date(0) });
    await queueDueDeliveries(team.ctx);
  }
  expect(postTo("/elsewhere")).toBeUndefined();
  await redeliver(team.ctx, (await latest()).id);
  await poll(latest).toMatchObject({ status: "delivered", problem: null });
});

test("WeCom gets at most 2,048 bytes with the link whole, and ten messages a minute", async () => {
  const team = await slipway.newTeam();
  await addChannel(team.ctx, { name: "bot", kind: "wecom", topics: ["approvals"], address: `${hook}/busy` });
  const params = { by: "Guest", number: 1, comment: "集".repeat(1000) };
  for (let count = 0; count < 12; count++)
    await notify(team.ctx, {
      subject: {},
      teamId: team.actor.teamId,
      kind: "commented",
      sandbox: false,
      path: "/runs/1",
      params,
    });
  const toBot = () =>
    team.ctx.db
      .select()
      .from(deliveries)
      .where(and(eq(deliveries.teamId, team.actor.teamId), isNotNull(deliveries.channelId)));
  const waits = ({ status, tries, dueAt }) => status === "pending" && tries === 0 && dueAt > new Date();
  await poll(async () => countBy(await toBot(), (row) => (waits(row) ? "waiting" : row.status))).toEqual({
    delivered: 10,
    waiting: 2,
  });
  await team.ctx.db.delete(deliveries).where(eq(deliveries.teamId, team.actor.teamId));

  const { content } = JSON.parse(postTo("/busy").body).text;
  expect(Buffer.byteLength(content)).toSatisfy((bytes) => bytes > 2040 && bytes <= 2048);
  expect(content).toMatch(/集…\nhttp:.*\/runs\/1$/);
});

test.each(["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])(
  "without the operator's leave, a webhook does not reach %s",
  async (host) => {
    const address = `http://${host}:${receiver.address().port}/private`;
    expect((await problemOf(post("slack", { address }, { title: "", text: "", link: "" }, []))).code).toBe(
      "privateAddress",
    );
    expect(postTo("/private")).toBeUndefined();
  },
);

test("a failed apply reaches its author and the admins, and no one else", async () => {
  const admin = await slipway.newTeam();
  const [operator, bystander] = [await admin.join("operator"), await admin.join("operator")];
  slipway.engine.failNextApply({ reason: "outOfStock", code: "OperationDenied.NoStock", message: "" });
  const run = await operator.apply(await operator.plan("ehpc-cluster", "lab", { keyPairName: "lab-key" }));
  expect((await listInbox(operator.ctx, {})).data).toMatchObject([
    { path: `/runs/${run.id}`, text: "Run #1 did not finish (OperationDenied.NoStock)." },
  ]);
  await markRead(operator.ctx, {});
  expect(await Promise.all([admin, operator, bystander].map(({ ctx }) => countUnread(ctx)))).toEqual([
    1, 0, 0,
  ]);
});

test("an invitation and a password reset go by mail, and a stranger's address gets none", async () => {
  const { ctx } = await slipway.newTeam();
  const email = "newcomer@example.com";
  const codes = () =>
    mails
      .filter(({ to }) => to.includes(email))
      .map(({ raw }) => /code=([\w-]+)/.exec(raw.replace(/=\r\n/g, "").replaceAll("=3D", "="))[1]);
  expect(await invite(ctx, { email, role: "member" })).toMatchObject({ mailed: true });
  await acceptInvitation(ctx, { code: codes()[0], name: "Newcomer", password: "a long test password" }, {});
  await requestPasswordReset(ctx, { email: "stranger@example.com" }, {});
  await requestPasswordReset(ctx, { email: " Newcomer@Example.com " }, {});
  await poll(() => codes().length).toBe(2);
  expect(await resetPassword(ctx, { code: codes()[1], password: "another long password" }, {})).toEqual({
    email,
  });
  expect(mails.flatMap(({ to }) => to)).not.toContain("stranger@example.com");
});

test("a stock Standard Webhooks receiver accepts a whsec_ secret, and one that it could not read is refused", async () => {
  const team = await slipway.newTeam();
  const channel = { name: "stock", kind: "webhook", topics: ["budgets"], address: `${hook}/stock` };
  for (const secret of ["whsec_not base64, though long enough", `whsec_${btoa("too few bytes")}`]) {
    expect((await problemOf(addChannel(team.ctx, { ...channel, secret }))).issues).toEqual([
      { path: "secret", code: "webhookSecret" },
    ]);
  }
  const secret = `whsec_${randomBytes(24).toString("base64")}`;
  await testChannel(team.ctx, (await addChannel(team.ctx, { ...channel, secret })).id);
  await poll(() => postTo("/stock")).toBeDefined();
  const { body, headers } = postTo("/stock");
  expect(new Webhook(secret).verify(body, headers)).toMatchObject({ data: { teamId: team.actor.teamId } });
});
