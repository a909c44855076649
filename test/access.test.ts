import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { eq } from "drizzle-orm";
import { compact, pick } from "es-toolkit";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { LINK_CALLS } from "@/lib/entry/api/link-calls";
import * as operations from "@/lib/entry/api/operations";
import { ROUTES } from "@/lib/entry/api/routes";
import { withStorage } from "@/lib/entry/cli/storage";
import { accounts } from "@/lib/identity/tables";
import { readSettings } from "@/lib/platform/settings";
import { savings } from "@/lib/workloads/tables";
import { ROLES } from "@/lib/identity/core/role-names";
import { PACKAGE_ROOT } from "@/lib/platform/paths";
import { startSandbox } from "@/lib/sandbox/sandbox";
import { newKeyPair } from "@/lib/ssh/keys";
import { Server } from "./support/server";
import { ADMIN, ADMIN_TOKEN, Caller, UNATTENDED } from "./support/web";

// Every way in is found in the build or the source, and tried over HTTP by five people.

// A second Sandbox stands where the real cloud's API would, for what only a real account allows.
const gatewayFolder = mkdtempSync(join(tmpdir(), "slipway-gateway-"));
const gateway = await startSandbox({ folder: gatewayFolder, signingKey: "gateway", pace: 0 });
const server = new Server({ ...UNATTENDED, SLIPWAY_ALIBABA_ENDPOINT: gateway.url });
const admin = new Caller(server, ADMIN_TOKEN);
const stranger = new Caller(server);
const people = {};
let foreigner, f;

/** What the fixtures are named with. Nothing that another team reads may hold it. */
const MARK = "oursonly";
const SECRET = "Planted-Secret-1";

beforeAll(async () => {
  await server.start();
  for (const role of ROLES) people[role] = await admin.invite(role);
  foreigner = await admin.invite("admin");
  const { teamId } = (await foreigner.call("addTeam", { name: "Other" })).data;
  await admin.api("DELETE", `/members/${foreigner.id}`);
  await foreigner.makeToken("admin");

  const run = await admin.apply(
    await admin.planCluster(MARK, { spec: { loginMethod: "password", password: SECRET } }),
  );
  const where = { blueprintId: "ehpc-cluster", accountId: run.deployment.account.id, region: "cn-hangzhou" };
  const proposal = { ...where, spec: (await admin.api("GET", `/deployments/${run.deployment.id}`)).spec };
  const cluster = await admin.api("POST", "/deployments", {
    ...(await admin.lifeOf("ack-cluster")),
    name: "kubernetes",
  });
  await admin.apply(await admin.rested(cluster.runId));
  f = {
    where,
    proposal,
    teamId,
    runId: run.id,
    deploymentId: run.deployment.id,
    accountId: where.accountId,
    clusterId: cluster.deploymentId,
  };
  const path = `/deployments/${f.deploymentId}`;
  await admin.api("POST", `${path}/users`, { name: "worker", password: SECRET });
  await admin.api("POST", `${path}/jobs`, { name: MARK, script: "ls", user: "worker" });
  f.jobId = await vi.waitFor(() => first(`${path}/jobs`), 60_000);
  await admin.api("PUT", "/policy", { everyRun: true });
  f.requestId = await made("POST", `${path}/nodes`, { count: 1, requestApproval: true }, "requestId");
  await admin.api("PUT", "/policy", {});

  // A saving takes a day to be found.
  await server.stop();
  const [saving] = await withStorage(readSettings(await server.settings()), async ({ db }) => {
    const [{ teamId }] = await db.select().from(accounts).where(eq(accounts.id, f.accountId));
    const { accountId, deploymentId } = f;
    const offer = {
      kind: "idle",
      name: MARK,
      subject: deploymentId,
      revision: 1,
      evidence: {},
      warnings: [],
    };
    const at = { since: new Date(), quotedAt: new Date() };
    return db
      .insert(savings)
      .values({ teamId, accountId, deploymentId, ...offer, ...at })
      .returning();
  });
  f.savingId = saving.id;
  await server.start();
});
afterAll(async () => {
  await server.remove();
  gateway.close();
  rmSync(gatewayFolder, { recursive: true });
});

const marked = () => `${MARK}-${crypto.randomUUID().slice(0, 8)}`;
const first = async (path) => (await admin.api("GET", path)).data[0].id;
const made = async (method, path, body, key = "id") => (await admin.api(method, path, body))[key];

// Each try gets its own, since it may remove it.
const newAccount = () =>
  made(
    "POST",
    "/accounts",
    { name: marked(), cloud: "alibaba", credentials: gateway.issueCredentials("alibaba") },
    "accountId",
  );
const newChannel = () =>
  made("POST", "/channels", {
    name: marked(),
    kind: "slack",
    topics: ["drift"],
    address: `${server.url}/${SECRET}`,
  });
const newMember = async () => (await admin.invite("viewer", `${marked()}@example.com`)).id;
const newInvitation = () =>
  made("POST", "/invitations", { email: `${marked()}@example.com`, role: "viewer" });
const newToken = async (owner) =>
  (await owner.call("createToken", { name: marked(), days: 1, scopes: [] })).data.id;

const newTeamToken = async () =>
  (await people.admin.call("createTeamToken", { name: marked(), days: 1, scopes: [], role: "member" })).data
    .id;
const newSpeculativePlan = async () =>
  (f.planId ??= await made("POST", "/speculative-plans", {
    text: `blueprint: shared-storage\nname: ${MARK}-files\nregion: cn-hangzhou\naccount: ${f.accountId}\nspec: {}`,
  }));

async function newSignIn({ email }) {
  const elsewhere = new Caller(server);
  await elsewhere.signIn({ email, password: ADMIN.password });
  return (await elsewhere.call("listSignIns")).data.find(({ current }) => current).id;
}

async function newPublicKey(owner) {
  await owner.call("addPublicKey", { key: newKeyPair().publicKey });
  return (await owner.call("listPublicKeys")).data.at(-1).id;
}

async function newBudget() {
  await admin.api("PUT", "/budgets", { deploymentId: f.deploymentId, currency: "CNY", amount: 10 });
  return first("/budgets");
}

async function newAlert() {
  const days = { firstDay: "2026-01-01", lastDay: "2026-01-02" };
  await admin.api("PUT", "/budgets", { ...days, currency: "JPY", sandbox: false, amount: 1, blocks: true });
  return (await admin.api("GET", "/alerts")).data.find(({ kind }) => kind === "budgetEnded").id;
}

async function newDelivery() {
  await admin.api("POST", `/channels/${await newChannel()}/test`);
  return first("/deliveries");
}

const snapshotId = () => first(`/deployments/${f.deploymentId}/snapshots`);
const onDeployment = (more) => () => ({ deploymentId: f.deploymentId, ...more });
const onAccount = (more) => () => ({ ...f.where, ...more });

/**
 * The least role of each operation, written down apart from its declaration. Where it names something of the team,
 * its input follows: the team must find that thing, and another team must not.
 */
const EXPECTED = [
  [
    "viewer",
    "listAccounts listTemplates getOverview listFreshness listBudgets listMembers getPolicy describeBlueprints countUnread",
  ],
  ["viewer", "getProfile listTokens listSignIns markRead listDeployments listAlerts listInbox getMarket"],
  ["viewer", "updateProfile changePassword createToken"],
  ["viewer", "getCosts getShowback", undefined, { from: "2026-12-01", to: "2026-12-31", month: "2026-12" }],
  ["viewer", "getDeployment getDeploymentSpend getDrift", () => f.deploymentId],
  ["operator", "getConnectHints", () => f.deploymentId],
  ["viewer", "getImpact", () => f.runId],
  ["viewer", "getRun listEvents", () => ({ runId: f.runId, limit: 10 })],
  ["viewer", "getFleet getAdvice listRuns listRevisions", onDeployment()],
  [
    "viewer",
    "checkReadiness listOptions quoteInstanceTypes",
    onAccount({ list: "zones", machines: [], spot: false }),
  ],
  ["viewer", "endOwnSignIn", newSignIn],
  ["viewer", "revokeToken", newToken],

  ["viewer", "listNodes getSurgePrice getWorkload listClusterUsers requestRefresh", () => f.deploymentId],
  ["viewer", "listJobs getUsage getQueueHistory", onDeployment({ queue: "workq" })],
  ["operator", "submitJob addClusterUser", onDeployment({ name: "access", script: "ls", password: SECRET })],
  ["operator", "removeClusterUser", onDeployment({ name: "nobody" })],
  [
    "operator",
    "cancelJob getJobOutput getJobForm watchJob",
    () => ({ deploymentId: f.deploymentId, jobId: f.jobId }),
  ],
  ["viewer", "listTasks", () => ({ deploymentId: f.deploymentId, jobId: f.jobId })],
  ["viewer", "listOwnJobs listOwnBudgets listPublicKeys addPublicKey"],
  ["viewer", "removePublicKey", newPublicKey],
  ["viewer", "listSoftware listOfferedSoftware getNewMemberRule", () => f.deploymentId],
  ["operator", "getSshAccess openTerminal listSuggestedUsers", () => f.deploymentId],
  ["operator", "installSoftware uninstallSoftware", onDeployment({ name: "none" })],
  ["operator", "assessJob authorizeSsh setNewMemberRule", onDeployment({ script: "ls", enabled: false })],
  ["operator", "trustHostKey", onDeployment({ fingerprint: `SHA256:${"a".repeat(43)}` })],
  ["operator", "addMemberUsers", onDeployment({ users: [{ memberId: crypto.randomUUID() }] })],
  [
    "operator",
    "listFiles readTextFile saveTextFile makeFolder renameFile removeFile checkDownload checkUpload",
    onDeployment({ path: "a", to: "b", text: "" }),
  ],
  ["operator", "addNodes", onDeployment({ count: 99 })],
  [
    "operator",
    "removeNode cordonNode drainNode detachNode powerNode rollNodes upgradeCluster",
    () => ({ deploymentId: f.clusterId, nodeId: "i-1", version: "1.0", cordoned: true, action: "stop" }),
  ],
  [
    "operator",
    "reviewAction",
    () => ({ deploymentId: f.deploymentId, requestId: f.requestId, decision: "withdraw" }),
  ],
  ["operator", "setTaskState", onDeployment({ action: "pause" })],
  ["operator", "setTimersEndJobs", onDeployment({ endJobs: false })],
  ["admin", "linkClusterUser", onDeployment({ name: "worker", memberId: null })],
  ["viewer", "listAssignments listCostCentres listDeploymentFacets listExchangeRates listSavings"],
  ["viewer", "listPrices", () => f.accountId],
  ["admin", "clearPriceSheet", () => f.accountId],
  [
    "admin",
    "replacePriceSheet setPrice",
    onAccount({ csv: "item,price,currency\nany,1,USD", item: "any", price: 1, currency: "USD" }),
  ],
  ["admin", "saveExchangeRate", undefined, { currency: "USD", into: "CNY", since: "2026-01-01", rate: 7 }],
  [
    "admin",
    "removeExchangeRate",
    async () =>
      (await admin.api("PUT", "/exchange-rates", {
        currency: "JPY",
        into: "CNY",
        since: "2026-01-01",
        rate: 0.05,
      })) && first("/exchange-rates"),
  ],
  ["operator", "planAdvice stopFollowing", () => f.deploymentId],
  ["viewer", "getFollowing", () => f.deploymentId],
  ["operator", "startFollowing", onDeployment()],
  ["viewer", "listTakenSavings"],
  ["operator", "planSaving", () => f.savingId],
  ["operator", "setSavingDismissed", () => ({ savingId: f.savingId, dismissed: false })],
  ["viewer", "readSpecs", undefined, { text: "" }],
  ["viewer", "getSpeculativePlan", newSpeculativePlan],
  ["operator", "acknowledgeAlert unsilenceAlert", newAlert],
  ["operator", "silenceAlert", async () => ({ alertId: await newAlert(), hours: 1, reason: "Known" })],
  ["admin", "listTeamTokens createTeamToken"],
  ["admin", "revokeTeamToken", newTeamToken],
  ["member", "planFromFile speculateFromFile", undefined, { text: "" }],
  ["member", "changeDeployments", undefined, { deploymentIds: [], action: "extend" }],
  ["viewer", "startScan", () => f.accountId],
  ["viewer", "listDiscoveries", onAccount({ wait: 0, maxAge: 3600 })],
  ["operator", "importDiscoveries", onAccount({ resourceIds: ["none"] })],
  [
    "operator",
    "shareDeployment transferDeployment",
    () => ({ deploymentId: f.deploymentId, userIds: [], ownerId: people.admin.id }),
  ],
  ["member", "collectNow"],
  ["member", "assess saveTemplate planDeployment planFromPreset", () => ({ ...f.proposal, name: MARK })],
  ["operator", "editDeployment", onDeployment({ spec: { computeCount: -1 } })],
  ["operator", "planImport setSandboxFault", onAccount({ name: "lab", resourceId: "ehpc-1" })],
  ["operator", "shockSandboxMarket", onAccount({ instanceType: "ecs.c7.large", shock: "calm" })],
  ["operator", "watchTypes", onAccount({ instanceTypes: ["ecs.c7.large"], watch: false })],
  [
    "operator",
    "exportDeployment removeDeployment recoverDeployment requestDriftCheck extendExpiry resumeTimers",
    () => f.deploymentId,
  ],
  ["operator", "issueKubeconfig", () => ({ deploymentId: f.clusterId, minutes: 60, privateAddress: false })],
  ["operator", "forgetDeployment planDestroy", onDeployment({ typedName: "wrong", keepStorage: false })],
  ["operator", "confirmRun reviewRun", () => ({ runId: f.runId, kind: "approve" })],
  ["operator", "cancelRun retryRun", () => f.runId],
  ["operator", "planRollBack settleDrift", onDeployment({ revision: 1, way: "accept" })],
  [
    "operator",
    "setExpiry setProtection saveSchedule",
    onDeployment({ days: 9, protect: false, timeZone: "UTC", entries: [] }),
  ],
  ["operator", "simulateDrift", () => f.accountId],
  [
    "operator",
    "removeTemplate",
    () => made("POST", "/templates", { ...f.proposal, name: marked() }, "templateId"),
  ],

  [
    "admin",
    "listInvitations listGroupMappings listChannels listDeliveries removeSampleFleet addSampleFleet listAudit listAuditPeople",
  ],
  ["admin", "addAccount addTeam renameTeam invite saveGroupMapping savePolicy addChannel"],
  ["admin", "listSnapshots", () => f.deploymentId],
  ["admin", "downloadSnapshot", snapshotId],
  ["admin", "restoreSnapshot", async () => ({ snapshotId: await snapshotId(), typedName: "wrong" })],
  ["admin", "replaceAccountKey", async () => ({ accountId: await newAccount(), credentials: {} })],
  ["admin", "removeAccount", newAccount],
  ["admin", "saveBudget", onDeployment({ currency: "CNY", amount: 10 })],
  ["admin", "removeBudget", newBudget],
  ["admin", "changeRole", async () => ({ userId: await newMember(), role: "viewer" })],
  ["admin", "issuePasswordReset getHoldings", newMember],
  ["admin", "removeMember", async () => ({ userId: await newMember() })],
  ["admin", "saveCostCentre"],
  ["admin", "exemptDeployment assignSpend", onDeployment({ guardrails: [], shares: [] })],
  ["admin", "revokeInvitation", newInvitation],
  [
    "admin",
    "removeGroupMapping",
    () => made("PUT", "/groups", { provider: "oidc", name: marked(), role: "viewer" }),
  ],
  ["admin", "redeliver", newDelivery],
  ["admin", "testChannel removeChannel", newChannel],
].flatMap(([least, names, owned, plain = {}]) =>
  names.split(" ").map((name) => ({ name, least, owned, input: owned ?? (() => plain) })),
);

/** These take the code of a link in place of a sign-in. */
const BY_LINK = {
  completeSetup: "setupCode",
  openInvitation: "linkSpent",
  acceptInvitation: "linkSpent",
  resetPassword: "linkSpent",
  // It mails such a link, and this server has no mail server.
  requestPasswordReset: "noMailServer",
};

/** Route files that are tried by a test of their own below, or that lead to the operations above. */
const ROUTE_FILES = [
  "api/auth/[...nextauth]",
  "api/deployments/[id]/files/content",
  "api/links/[name]",
  "api/operations/[name]",
  "api/runs/[id]/events",
  "api/v1/[...path]",
  "open/[teamId]/[...path]",
];
const OPEN_PAGES = ["", "/sign-in", "/setup", "/join", "/reset", "/forgot"];

const WAYS = EXPECTED.flatMap((entry) => {
  const { route } = operations[entry.name];
  return compact([`call:${entry.name}`, route]).map((way) => ({
    ...entry,
    way,
  }));
});

function filesNamed(name) {
  return readdirSync(join(PACKAGE_ROOT, "app"), { recursive: true })
    .filter((file) => basename(file) === name)
    .map(dirname);
}

async function attemptAs(caller, way, value) {
  const [kind, name] = way.split(":");
  if (name) return caller[kind](name, value);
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

test("every operation, call by link and route file is listed", () => {
  expect(EXPECTED.map(({ name }) => name).sort()).toEqual(Object.keys(operations).sort());
  expect(Object.keys(LINK_CALLS).sort()).toEqual(Object.keys(BY_LINK).sort());
  expect(filesNamed("route.ts").sort()).toEqual(ROUTE_FILES.toSorted());
});

test.each(WAYS)("$way is closed to a stranger and to every role below $least", async (entry) => {
  const value = await entry.input(people[entry.least]);
  expect((await attemptAs(stranger, entry.way, value)).problem?.code).toMatch(/^(unauthenticated|badToken)$/);
  for (const role of ROLES.slice(0, ROLES.indexOf(entry.least)))
    expect((await attemptAs(people[role], entry.way, value)).problem?.code).toBe("forbidden");
});

// Building the sample takes a minute, and names nothing of another team.
const cheap = WAYS.filter(({ name }) => name !== "addSampleFleet");

test.each(cheap)("$way shows and does nothing of ours for another team's admin", async (entry) => {
  const outcome = await attemptAs(foreigner, entry.way, await entry.input(people[entry.least]));
  if (entry.owned) expect(outcome.problem?.code).toBe("notFound");
  else expect(outcome.problem?.code ?? "invalid").toBe("invalid");
  for (const text of [MARK, f.accountId, f.deploymentId]) expect(JSON.stringify(outcome)).not.toContain(text);
});

test.each(cheap.filter(({ way }) => !way.startsWith("call:")))(
  "$way shows and does nothing of one account for a token that is limited to another",
  async (entry) => {
    const request = {
      name: "limited",
      days: 1,
      scopes: ["deploy"],
      accountIds: [(await admin.account("spot")).id],
    };
    f.limited ??= new Caller(server, (await people.admin.call("createToken", request)).data.secret);
    const outcome = await attemptAs(f.limited, entry.way, await entry.input(people[entry.least]));
    if (entry.owned) expect(outcome.problem?.code).toMatch(/^(notFound|limitedToken)$/);
    for (const text of [MARK, f.accountId, f.deploymentId])
      expect(JSON.stringify(outcome)).not.toContain(text);
  },
);

test.each(Object.entries(BY_LINK))("%s refuses a made-up code", async (name, code) => {
  const input =
    name === "openInvitation"
      ? "guess"
      : { code: "guess", name: "A", teamName: "B", email: "c@example.com", password: ADMIN.password };
  expect((await stranger.callByLink(name, input)).problem.code).toBe(code);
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
  expect(JSON.stringify(await people.admin.call("listDeployments", {}))).toContain(MARK);
});

test.each(["GET", "PUT"])("%s of a file's bytes needs Use, on the pages and in the API", async (method) => {
  const path = `/deployments/${f.deploymentId}/files/content?path=a`;
  for (const [caller, status] of [
    [stranger, 401],
    [foreigner, 404],
    [people.viewer, 403],
    [people.member, 403],
    [people.operator, 409],
  ])
    expect([
      (await caller.fetch(`/api${path}`, { method })).status,
      (await caller.request(method, path)).status,
    ]).toEqual([status, status]);
});

// Last, because these take effect. That the team finds each thing gives the checks above their meaning.
test.each(cheap)("$way admits $least and above, and gives away no secret", async (entry) => {
  for (const role of ROLES.slice(ROLES.indexOf(entry.least))) {
    const outcome = await attemptAs(people[role], entry.way, await entry.input(people[role]));
    expect(outcome.problem?.code ?? "").not.toMatch(
      /forbidden|outOfScope|unauthenticated|badToken|unexpected|notFound/,
    );
    expect(JSON.stringify(outcome)).not.toContain(SECRET);
  }
});
