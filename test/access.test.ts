import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { pick } from "es-toolkit";
import { afterAll, beforeAll, expect, test } from "vitest";
import { QUERIES } from "@/app/api/queries/queries";
import { ROUTES } from "@/lib/api/routes";
import { PACKAGE_ROOT } from "@/lib/paths";
import { ROLES } from "@/lib/role-names";
import { Server } from "./support/server";
import { ADMIN, ADMIN_TOKEN, Caller, serverActions, UNATTENDED } from "./support/web";

// Every way in is found in the build or the source, and tried over HTTP by five people.

const server = new Server(UNATTENDED);
const stranger = new Caller(server);
const people = {};
let foreigner, f;

/** What the fixtures are named with. Nothing that another team reads may hold it. */
const MARK = "ours-only";
const SECRET = "Planted-Secret-1";

beforeAll(async () => {
  await server.start();
  const admin = new Caller(server, ADMIN_TOKEN);
  for (const role of ROLES) people[role] = await admin.invite(role);
  foreigner = await admin.invite("admin");
  const { teamId } = (await foreigner.action("addTeamAction", { name: "Other" })).data;
  await admin.api("DELETE", `/members/${foreigner.id}`);
  await foreigner.makeToken("admin");

  const run = await admin.apply(
    await admin.planCluster(MARK, { spec: { loginMethod: "password", password: SECRET } }),
  );
  const where = { blueprintId: "ehpc-cluster", accountId: run.deployment.account.id, region: "cn-hangzhou" };
  const proposal = { ...where, spec: (await admin.api("GET", `/deployments/${run.deployment.id}`)).spec };
  const channel = await admin.api("POST", "/channels", {
    name: MARK,
    kind: "slack",
    topics: ["drift"],
    address: `${server.url}/${SECRET}`,
  });
  await admin.api("POST", `/channels/${channel.id}/test`);
  await admin.api("PUT", "/budgets", { deploymentId: run.deployment.id, currency: "CNY", monthly: 10 });
  const first = async (path) => (await admin.api("GET", path)).data[0].id;
  f = {
    where,
    proposal,
    teamId,
    runId: run.id,
    deploymentId: run.deployment.id,
    accountId: where.accountId,
    userId: (await admin.invite("viewer", `${MARK}@example.com`)).id,
    templateId: (await admin.api("POST", "/templates", { ...proposal, name: MARK })).templateId,
    invitationId: (
      await admin.api("POST", "/invitations", { email: `${MARK}-2@example.com`, role: "viewer" })
    ).id,
    groupId: (await admin.api("PUT", "/groups", { provider: "oidc", name: MARK, role: "viewer" })).id,
    snapshotId: await first(`/deployments/${run.deployment.id}/snapshots`),
    channelId: channel.id,
    deliveryId: await first("/deliveries"),
    budgetId: await first("/budgets"),
  };
  await admin.signIn(ADMIN);
  f.signInId = (await admin.query("signIns")).data[0].id;
  f.tokenId = (await admin.query("tokens")).data[0].id;
});
afterAll(() => server.remove());

const ids =
  (...names) =>
  () =>
    pick(f, names);
const onDeployment = (more) => () => ({ deploymentId: f.deploymentId, ...more });
const onAccount = (more) => () => ({ ...f.where, ...more });

/**
 * Each operation: the least role, the ways to reach it (an action, a query, an API route), and, if it names something
 * of the team, its input. Another team's admin must then be told that there is no such thing.
 */
const OPERATIONS = [
  [
    "viewer",
    [
      "accounts",
      "GET /accounts",
      "templates",
      "GET /templates",
      "overview",
      "GET /overview",
      "freshness",
      "GET /collections",
      "budgets",
      "GET /budgets",
      "members",
      "GET /members",
      "GET /policy",
      "GET /blueprints",
      "unread",
      "profile",
      "tokens",
      "signIns",
      "markReadAction",
      "POST /inbox/read",
    ],
  ],
  [
    "viewer",
    [
      "deployments",
      "GET /deployments",
      "alerts",
      "GET /alerts",
      "inbox",
      "GET /inbox",
      "market",
      "GET /market",
      "updateProfileAction",
      "changePasswordAction",
      "createTokenAction",
    ],
    undefined,
    {},
  ],
  [
    "viewer",
    ["costs", "GET /costs", "showback", "GET /showback"],
    undefined,
    { from: "2026-12-01", to: "2026-12-31", month: "2026-12" },
  ],
  [
    "viewer",
    [
      "deployment",
      "GET /deployments/{deploymentId}",
      "connectHints",
      "GET /deployments/{deploymentId}/connect",
      "GET /deployments/{deploymentId}/runs",
    ],
    () => f.deploymentId,
  ],
  [
    "viewer",
    ["run", "GET /runs/{runId}", "impact", "GET /runs/{runId}/impact", "GET /runs/{runId}/events"],
    () => f.runId,
  ],
  ["viewer", ["fleet", "GET /deployments/{deploymentId}/fleet", "advice", "GET /advice"], onDeployment()],
  ["viewer", ["readiness", "GET /accounts/{accountId}/readiness"], ids("accountId")],
  ["viewer", ["options", "GET /accounts/{accountId}/catalog/{list}"], onAccount({ list: "zones" })],
  ["viewer", ["quotes", "POST /accounts/{accountId}/quotes"], onAccount({ machines: [], spot: false })],
  ["viewer", ["endSignInAction"], () => f.signInId],
  ["viewer", ["revokeTokenAction"], () => f.tokenId],
  ["operator", ["collectNowAction", "POST /collections"]],
  [
    "operator",
    [
      "assess",
      "POST /assessments",
      "saveTemplateAction",
      "POST /templates",
      "planDeploymentAction",
      "POST /deployments",
    ],
    () => ({ ...f.proposal, name: MARK }),
  ],
  ["operator", ["PATCH /deployments/{deploymentId}"], onDeployment({ spec: { computeCount: -1 } })],
  ["operator", ["planImportAction", "POST /imports"], onAccount({ name: "lab", resourceId: "ehpc-1" })],
  ["operator", ["setSandboxFaultAction", "PUT /accounts/{accountId}/fault"], ids("accountId")],
  [
    "operator",
    ["shockSandboxMarketAction", "POST /accounts/{accountId}/shocks"],
    onAccount({ instanceType: "ecs.c7.large", shock: "calm" }),
  ],
  [
    "operator",
    ["watchTypesAction", "POST /accounts/{accountId}/watches"],
    onAccount({ instanceTypes: ["ecs.c7.large"], watch: false }),
  ],
  [
    "operator",
    [
      "exportDeploymentAction",
      "GET /deployments/{deploymentId}/export",
      "removeDeploymentAction",
      "DELETE /deployments/{deploymentId}",
    ],
    () => f.deploymentId,
  ],
  [
    "operator",
    ["issueKubeconfigAction", "POST /deployments/{deploymentId}/kubeconfig"],
    onDeployment({ minutes: 60, privateAddress: false }),
  ],
  [
    "operator",
    ["forgetDeploymentAction", "POST /deployments/{deploymentId}/forget"],
    onDeployment({ typedName: "wrong" }),
  ],
  [
    "operator",
    ["planDestroyAction", "POST /deployments/{deploymentId}/destroy"],
    onDeployment({ keepStorage: false }),
  ],
  [
    "operator",
    ["confirmRunAction", "POST /runs/{runId}/confirm", "reviewRunAction", "POST /runs/{runId}/reviews"],
    () => ({ runId: f.runId, kind: "approve" }),
  ],
  [
    "operator",
    ["cancelRunAction", "POST /runs/{runId}/cancel", "retryRunAction", "POST /runs/{runId}/retry"],
    () => f.runId,
  ],
  ["viewer", ["events"], () => ({ runId: f.runId, after: 0, limit: 10 })],
  ["viewer", ["drift", "GET /deployments/{deploymentId}/drift"], () => f.deploymentId],
  [
    "operator",
    [
      "recoverAction",
      "POST /deployments/{deploymentId}/recover",
      "checkDriftAction",
      "POST /deployments/{deploymentId}/drift",
      "extendExpiryAction",
      "POST /deployments/{deploymentId}/extend",
    ],
    () => f.deploymentId,
  ],
  [
    "operator",
    [
      "planRollBackAction",
      "POST /deployments/{deploymentId}/rollback",
      "settleDriftAction",
      "POST /deployments/{deploymentId}/drift/plan",
    ],
    onDeployment({ revision: 9, way: "accept" }),
  ],
  [
    "operator",
    [
      "setExpiryAction",
      "PUT /deployments/{deploymentId}/expiry",
      "setProtectionAction",
      "PUT /deployments/{deploymentId}/protection",
      "saveScheduleAction",
      "PUT /deployments/{deploymentId}/schedule",
    ],
    onDeployment({ days: 9, protect: false, timeZone: "UTC", entries: [] }),
  ],
  ["operator", ["meddleInSandboxAction", "POST /accounts/{accountId}/meddle"], () => f.accountId],
  ["admin", ["snapshots", "GET /deployments/{deploymentId}/snapshots"], () => f.deploymentId],
  ["admin", ["downloadSnapshotAction", "GET /snapshots/{snapshotId}"], () => f.snapshotId],
  [
    "admin",
    ["restoreSnapshotAction", "POST /snapshots/{snapshotId}/restore"],
    () => ({ snapshotId: f.snapshotId, typedName: "wrong" }),
  ],
  ["operator", ["removeTemplateAction", "DELETE /templates/{id}"], () => f.templateId],
  [
    "admin",
    [
      "invitations",
      "GET /invitations",
      "groups",
      "GET /groups",
      "channels",
      "GET /channels",
      "deliveries",
      "GET /deliveries",
      "removeSampleFleetAction",
      "DELETE /sample",
    ],
  ],
  [
    "admin",
    [
      "audit",
      "GET /audit",
      "addAccountAction",
      "POST /accounts",
      "addTeamAction",
      "renameTeamAction",
      "PATCH /team",
      "inviteAction",
      "POST /invitations",
      "saveGroupMappingAction",
      "PUT /groups",
      "savePolicyAction",
      "PUT /policy",
      "addChannelAction",
      "POST /channels",
    ],
    undefined,
    {},
  ],
  ["admin", ["replaceAccountKeyAction", "PUT /accounts/{accountId}/key"], onAccount({ credentials: {} })],
  ["admin", ["removeAccountAction", "DELETE /accounts/{accountId}"], () => f.accountId],
  ["admin", ["saveBudgetAction", "PUT /budgets"], onDeployment({ currency: "CNY", monthly: 10 })],
  ["admin", ["removeBudgetAction", "DELETE /budgets/{id}"], () => f.budgetId],
  ["admin", ["changeRoleAction", "PATCH /members/{userId}"], () => ({ userId: f.userId, role: "viewer" })],
  [
    "admin",
    [
      "issuePasswordResetAction",
      "POST /members/{userId}/reset",
      "removeMemberAction",
      "DELETE /members/{userId}",
    ],
    () => f.userId,
  ],
  ["admin", ["revokeInvitationAction", "DELETE /invitations/{id}"], () => f.invitationId],
  ["admin", ["removeGroupMappingAction", "DELETE /groups/{id}"], () => f.groupId],
  ["admin", ["redeliverAction", "POST /deliveries/{id}/retry"], () => f.deliveryId],
  [
    "admin",
    ["testChannelAction", "POST /channels/{id}/test", "removeChannelAction", "DELETE /channels/{id}"],
    () => f.channelId,
  ],
  ["admin", ["addSampleFleetAction", "POST /sample"]],
];

/** These take the code of a link in place of a sign-in. */
const BY_LINK = {
  completeSetupAction: "setupCode",
  openInvitationAction: "linkSpent",
  acceptInvitationAction: "linkSpent",
  resetPasswordAction: "linkSpent",
};

/** Route files that are tried by a test of their own below, or that lead to the operations above. */
const ROUTE_FILES = [
  "api/auth/[...nextauth]",
  "api/health",
  "api/queries/[name]",
  "api/runs/[id]/events",
  "api/v1/[...path]",
  "open/[teamId]/[...path]",
];
const OPEN_PAGES = ["", "/sign-in", "/setup", "/join", "/reset"];

const WAYS = OPERATIONS.flatMap(([least, ways, owned, plain]) =>
  ways.map((way) => ({ way, least, owned, input: owned ?? (() => plain) })),
);

function filesNamed(name) {
  return readdirSync(join(PACKAGE_ROOT, "app"), { recursive: true })
    .filter((file) => basename(file) === name)
    .map(dirname);
}

async function attemptAs(caller, { way, input }) {
  const value = input();
  if (!way.includes(" "))
    return way.endsWith("Action") ? caller.action(way, value) : caller.query(way, value);
  const route = ROUTES.find(({ method, path }) => `${method} ${path}` === way);
  const path = route.path.replace(/\{(\w+)\}/g, (_match, name) =>
    typeof value === "string" ? value : value[name],
  );
  const rest = pick(typeof value === "object" ? value : {}, Object.keys(route.shape.properties ?? {}));
  const response = await (route.method === "GET"
    ? caller.request("GET", `${path}?${new URLSearchParams(rest)}`)
    : caller.request(route.method, path, rest));
  return { [response.ok ? "data" : "problem"]: await response.json() };
}

test("every server action, query, API route and route file is listed", () => {
  const existing = [
    ...Object.keys(serverActions()),
    ...Object.keys(QUERIES),
    ...ROUTES.map(({ method, path }) => `${method} ${path}`),
  ];
  expect([...WAYS.map(({ way }) => way), ...Object.keys(BY_LINK)].sort()).toEqual(existing.sort());
  expect(filesNamed("route.ts").sort()).toEqual(ROUTE_FILES.toSorted());
});

test.each(WAYS)("$way is closed to a stranger and to every role below $least", async (entry) => {
  expect((await attemptAs(stranger, entry)).problem?.code).toMatch(/^(unauthenticated|badToken)$/);
  for (const role of ROLES.slice(0, ROLES.indexOf(entry.least)))
    expect((await attemptAs(people[role], entry)).problem?.code).toBe("forbidden");
});

// Building the sample takes a minute, and names nothing of another team.
const cheap = WAYS.filter(({ way }) => !/addSample|POST \/sample/.test(way));

test.each(cheap)("$way shows and does nothing of ours for another team's admin", async (entry) => {
  const outcome = await attemptAs(foreigner, entry);
  if (entry.owned) expect(outcome.problem?.code).toBe("notFound");
  else expect(outcome.problem?.code ?? "invalid").toBe("invalid");
  for (const text of [MARK, f.accountId, f.deploymentId]) expect(JSON.stringify(outcome)).not.toContain(text);
});

test.each(Object.entries(BY_LINK))("%s refuses a made-up code", async (name, code) => {
  const input =
    name === "openInvitationAction"
      ? "guess"
      : { code: "guess", name: "A", teamName: "B", email: "c@example.com", password: ADMIN.password };
  expect((await stranger.action(name, input)).problem.code).toBe(code);
});

test.each(
  filesNamed("page.tsx")
    .map((folder) => `/${folder}`.replace(/\/\(\w+\)|^\/\.$/g, ""))
    .filter((page) => !OPEN_PAGES.includes(page)),
)("the page %s sends a stranger to sign in, and shows nothing of ours to another team", async (page) => {
  const path = page
    .replace("[blueprintId]", "ehpc-cluster")
    .replace("[id]", page.startsWith("/runs") ? f.runId : f.deploymentId);
  expect((await stranger.fetch(path)).headers.get("location")).toContain("/sign-in");
  const theirs = await foreigner.fetch(path);
  expect(theirs.status).toBe(page.includes("[id]") ? 404 : 200);
  expect(await theirs.text()).not.toContain(MARK);
  expect((await people.viewer.fetch(path)).status).toBe(200);
});

test("a log stream is the team's own, and a link opens only a team that one is in", async () => {
  const statuses = [stranger, foreigner, people.viewer].map(
    async (caller) => (await caller.fetch(`/api/runs/${f.runId}/events`)).status,
  );
  expect(await Promise.all(statuses)).toEqual([401, 404, 200]);
  expect((await stranger.fetch(`/open/${f.teamId}/costs`)).headers.get("location")).toContain(
    "/sign-in?next=",
  );
  await people.admin.fetch(`/open/${f.teamId}/costs`);
  expect(JSON.stringify(await people.admin.query("deployments", {}))).toContain(MARK);
});

// Last, because these take effect. The second way to remove something then finds it gone.
test.each(cheap)("$way admits $least and above, and gives away no secret", async (entry) => {
  for (const role of ROLES.slice(ROLES.indexOf(entry.least))) {
    const outcome = await attemptAs(people[role], entry);
    expect(outcome.problem?.code ?? "").not.toMatch(
      /forbidden|outOfScope|unauthenticated|badToken|unexpected/,
    );
    expect(JSON.stringify(outcome)).not.toContain(SECRET);
  }
});
