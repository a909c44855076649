import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { eq } from "drizzle-orm";
import { once } from "es-toolkit";
import { afterAll, beforeAll, expect, vi } from "vitest";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { newEncryptionSalt } from "@/lib/engine/internals/stack-key";
import { startServices } from "@/lib/entry/cli/services";
import { accessTo, teamAccount } from "@/lib/identity/accounts/access";
import { listOptions } from "@/lib/identity/accounts/catalog";
import { listAccounts } from "@/lib/identity/accounts/list-accounts";
import { setSandboxFault } from "@/lib/identity/accounts/sandbox-account";
import { createTeamToken } from "@/lib/identity/auth/team-tokens";
import { inTransaction } from "@/lib/identity/core/context";
import { listInbox } from "@/lib/identity/notifications/inbox";
import { tokens, users } from "@/lib/identity/tables";
import { setMembership } from "@/lib/identity/teams/members";
import { createTeam } from "@/lib/identity/teams/teams";
import { collectAccount } from "@/lib/monitoring/collection/collect-account";
import { rowWhere } from "@/lib/platform/db/rows";
import { PACKAGE_ROOT } from "@/lib/platform/paths";
import { readSettings } from "@/lib/platform/settings";
import { assess } from "@/lib/provisioning/deployments/assess";
import { getDeployment, getEditable } from "@/lib/provisioning/deployments/get-deployment";
import { planDeployment } from "@/lib/provisioning/deployments/plan-deployment";
import { planDestroy } from "@/lib/provisioning/deployments/plan-destroy";
import { planImport } from "@/lib/provisioning/deployments/plan-import";
import { listRevisions } from "@/lib/provisioning/deployments/revision-history";
import { getDrift, requestDriftCheck } from "@/lib/provisioning/drift/drift";
import { confirmRun } from "@/lib/provisioning/runs/confirm-run";
import { followRun } from "@/lib/provisioning/runs/follow-run";
import { getRun, listRuns } from "@/lib/provisioning/runs/get-run";
import { deployments } from "@/lib/provisioning/tables";
import { initialValues } from "@/lib/spec/read";
import { collectWorkload } from "@/lib/workloads/collection/collect-workload";
import { getWorkload } from "@/lib/workloads/nodes/get-workload";
import { listNodes } from "@/lib/workloads/nodes/list-nodes";
import { queueOpenTasks } from "@/lib/workloads/execution/advance-task";
import { fakeEngine } from "./fake-engine";
import { newDataFolder, pulumiCli, quickestDisk } from "./prepare";
import { sandboxEngine } from "./sandbox-engine";

/** Making a key takes a third of a second, so the deployments of these tests share one. */
const newStackKey = once(async () => ({
  passphrase: "a test passphrase",
  encryptionSalt: await newEncryptionSalt("a test passphrase"),
}));

/** A whole Slipway without its pages, on a data folder of its own, for the tests of one file. */
export function useSlipway(env = {}, engine = undefined) {
  const slipway = {
    engine,
    folder: "",
    services: undefined,
    async start() {
      const settings = {
        SLIPWAY_DATA_DIR: slipway.folder,
        SLIPWAY_PULUMI_PATH: engine ? undefined : await pulumiCli(),
        SLIPWAY_SANDBOX_PACE: "0",
        SLIPWAY_COLLECT_MINUTES: "0",
        SLIPWAY_BACKUP_DAYS: "0",
        SLIPWAY_LOG_LEVEL: "warn",
      };
      slipway.services = await startServices(readSettings({ ...settings, ...env }), () => {}, {
        engine,
        newStackKey,
      });
    },
    async newTeam() {
      const { services } = slipway;
      const id = crypto.randomUUID();
      await services.db.insert(users).values({ id, email: `${id}@example.com`, name: "Test admin" });
      const actor = await inTransaction(services, (services) => createTeam(services, "Test team", id));
      return new Team(slipway, actor);
    },
  };
  beforeAll(async () => {
    slipway.folder = newDataFolder(quickestDisk());
    await slipway.start();
  });
  afterAll(async () => {
    await slipway.services.stop();
    rmSync(slipway.folder, { recursive: true, force: true });
  });
  return slipway;
}

/** The same without Pulumi, for rules that do not depend on what a provider does. */
export function useSlipwayWithFakeEngine(env = {}) {
  return useSlipway(env, fakeEngine());
}

/** The same with real resources in the Sandbox, but without the CLI. */
export function useSlipwayWithSandboxEngine(env = {}) {
  const slipway = useSlipway(
    env,
    sandboxEngine(() => slipway.services.state),
  );
  return slipway;
}

/** What a team's admin does in the browser, as calls to the same domain functions. */
export class Team {
  constructor(
    private slipway,
    readonly actor,
  ) {}

  get ctx() {
    return { ...this.slipway.services, actor: this.actor };
  }

  as(role) {
    return { ...this.ctx, actor: { ...this.actor, role } };
  }

  /** Another person in the same team. */
  async join(role) {
    const userId = crypto.randomUUID();
    await this.ctx.db
      .insert(users)
      .values({ id: userId, email: `${userId}@example.com`, name: `Test ${role}` });
    await this.ctx.db.transaction((tx) => setMembership(tx, this.actor, userId, role));
    return new Team(this.slipway, { teamId: this.actor.teamId, userId, role });
  }

  async account(cloud = "alibaba") {
    return (await listAccounts(this.ctx)).find((account) => account.cloud === cloud && account.sandbox);
  }

  async tenant(cloud?) {
    const account = await teamAccount(this.ctx.db, this.actor.teamId, (await this.account(cloud)).id);
    return this.ctx.clouds.sandbox.tenant(accessTo(this.ctx.vault, account).credentials);
  }

  /** What exists in the Sandbox, apart from its samples. */
  async cloudResources(cloud?) {
    return (await this.tenant(cloud)).resources.filter((resource) => !resource.sample);
  }

  async collect(cloud?) {
    await collectAccount(this.ctx, (await this.account(cloud)).id, { bills: false });
  }

  /** Holds the Sandbox's time still at this moment. */
  async setClock(time, cloud?) {
    (await this.tenant(cloud)).clock = time;
  }

  /** Its nodes, read afresh. */
  async nodes(deploymentId) {
    await collectWorkload(this.ctx, deploymentId);
    return listNodes(this.ctx, deploymentId);
  }

  /** Lets the worker step through a node task until `done` holds of it. */
  async taskUntil(deploymentId, done = (task) => task.finished) {
    return vi.waitFor(
      async () => {
        await queueOpenTasks(this.ctx);
        const { task } = await getWorkload(this.ctx, deploymentId);
        expect(done(task), JSON.stringify(task)).toBeTruthy();
        return task;
      },
      { timeout: 60_000, interval: 300 },
    );
  }

  /** Makes a team token, and gives the context that its calls run in. */
  async teamToken(role) {
    const { id } = await createTeamToken(this.ctx, { name: "ci", days: 30, scopes: ["deploy"], role });
    const { userId } = await rowWhere(this.ctx.db, tokens, eq(tokens.id, id));
    return { id, ctx: { ...this.ctx, actor: { ...this.actor, userId, role } } };
  }

  async fault(fault, cloud?) {
    await setSandboxFault(this.ctx, { accountId: (await this.account(cloud)).id, fault });
  }

  /** The first preset, with these values and the account's suggestions, as the wizard would send it. */
  async proposal(blueprintId, values = {}) {
    const blueprint = await loadBlueprint(blueprintId);
    const account = await this.account(blueprint.cloud);
    const spec = { ...initialValues(blueprint.fields), ...Object.values(blueprint.presets)[0], ...values };
    const proposal = {
      blueprintId,
      accountId: account.id,
      region: blueprint.regions?.[0] ?? account.defaultRegion,
      spec,
    };
    return { ...proposal, spec: { ...spec, ...(await assess(this.ctx, proposal)).suggested } };
  }

  async plan(blueprintId, name, values?) {
    return this.settled(
      await planDeployment(this.ctx, { ...(await this.proposal(blueprintId, values)), name }),
    );
  }

  async options(list, params?) {
    return listOptions(this.ctx, {
      accountId: (await this.account()).id,
      region: "cn-hangzhou",
      list,
      params,
    });
  }

  async planImport(blueprintId, name, resourceId) {
    const { accountId, region } = await this.proposal(blueprintId);
    return this.settled(await planImport(this.ctx, { blueprintId, accountId, region, name, resourceId }));
  }

  /** The kinds of the notices in this person's inbox, newest first. */
  async notices() {
    return (await listInbox(this.ctx, {})).data.map(({ kind }) => kind);
  }

  /** Stands for the passing of time. */
  setRow(id, changes) {
    return this.ctx.db.update(deployments).set(changes).where(eq(deployments.id, id));
  }

  async latestRun(id) {
    return this.settled({ runId: (await this.deployment(id)).lastRun.id });
  }

  /** No page can do this. */
  async unforget(id) {
    await this.ctx.db.update(deployments).set({ removedAt: null }).where(eq(deployments.id, id));
  }

  async editRequest(deploymentId, changes = {}) {
    const { deployment, revision, spec } = await getEditable(this.ctx, { id: deploymentId });
    const { name, blueprintId, region, account } = deployment;
    return {
      deploymentId,
      name,
      blueprintId,
      region,
      accountId: account.id,
      basedOn: revision,
      spec: { ...spec, ...changes },
    };
  }

  async planEdit(deploymentId, changes?) {
    return this.settled(await planDeployment(this.ctx, await this.editRequest(deploymentId, changes)));
  }

  /** What a drift check finds now. */
  async drift(id) {
    await requestDriftCheck(this.ctx, id);
    const drift = await vi.waitUntil(
      async () => {
        const view = await getDrift(this.ctx, id);
        return !view.checking && view;
      },
      { timeout: 900_000, interval: 300 },
    );
    expect(drift.failure).toBeNull();
    return drift.resources;
  }

  /** Plans the same spec from what the cloud has now. */
  async planRefreshed(deploymentId) {
    return this.settled(
      await planDeployment(this.ctx, { ...(await this.editRequest(deploymentId)), refresh: true }),
    );
  }

  /** The issues for which an edit is refused, as `path: code`. */
  async refusals(deploymentId, changes) {
    const { issues } = await problemOf(
      planDeployment(this.ctx, await this.editRequest(deploymentId, changes)),
    );
    return issues.map(({ path, code }) => `${path}: ${code}`);
  }

  async planDestroy(deploymentId, keepStorage = false) {
    return this.settled(await planDestroy(this.ctx, { deploymentId, keepStorage }));
  }

  async confirm(run) {
    expect(run.failure).toBeNull();
    await confirmRun(this.ctx, { runId: run.id, typedName: run.deployment.name });
  }

  async apply(run) {
    await this.confirm(run);
    return this.settled({ runId: run.id });
  }

  async succeed(run) {
    const applied = await this.apply(run);
    expect({ status: applied.status, failure: applied.failure }).toEqual({
      status: "succeeded",
      failure: null,
    });
    return this.deployment(run.deployment.id);
  }

  async deploy(blueprintId, name, values?) {
    return this.succeed(await this.plan(blueprintId, name, values));
  }

  deployment(id) {
    return getDeployment(this.ctx, id);
  }

  async runs(deploymentId) {
    return (await listRuns(this.ctx, { deploymentId, limit: 500 })).data;
  }

  /** Its revisions, newest first, each with whether it is the deployment's current one. */
  async revisions(deploymentId) {
    const { currentRevision } = await this.deployment(deploymentId);
    const { data } = await listRevisions(this.ctx, { deploymentId, limit: 500 });
    return data.map((revision) => ({ ...revision, current: revision.number === currentRevision?.number }));
  }

  /** Follows a run until it rests, or until an event satisfies `until`. */
  async events(runId, { after = 0, until = (_event) => false } = {}) {
    const events = [];
    for await (const update of await followRun(this.ctx, runId, after, new AbortController().signal)) {
      events.push(...update.events);
      if (update.events.some(({ event }) => until(event))) break;
    }
    return events;
  }

  async settled({ runId }) {
    await this.events(runId);
    return getRun(this.ctx, { runId });
  }
}

/** A plan as `{ logical name: action }`, without what stays the same. */
export function actionsOf(run) {
  expect(run.failure).toBeNull();
  return Object.fromEntries(
    run.plan.steps.filter(({ action }) => action !== "same").map(({ name, action }) => [name, action]),
  );
}

export function stepOf(run, name) {
  return run.plan.steps.find((step) => step.name === name);
}

export function causesOf(run, name) {
  return stepOf(run, name)
    .changes.filter((change) => change.causesReplacement)
    .map(({ path }) => path);
}

export function problemOf(promise) {
  return promise.then(
    () => expect.unreachable("It was not refused"),
    (error) => error.problem ?? Promise.reject(error),
  );
}

// V8 shares compiled WebAssembly between threads for as long as one holds it, so no test file compiles PGlite again.
globalThis.compiledPglite ??= new WebAssembly.Module(
  readFileSync(join(PACKAGE_ROOT, "node_modules/@electric-sql/pglite/dist/pglite.wasm")),
);
