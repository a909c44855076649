import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect } from "vitest";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { openCatalog } from "@/lib/identity/accounts/catalog";
import { listAccounts } from "@/lib/identity/accounts/list-accounts";
import { addAccount } from "@/lib/identity/accounts/save-account";
import { isError } from "@/lib/platform/issues";
import { checkAgainstAccount } from "@/lib/provisioning/deployments/account-checks";
import { forgetDeployment } from "@/lib/provisioning/deployments/forget-deployment";
import { planDeployment } from "@/lib/provisioning/deployments/plan-deployment";
import { settleDrift } from "@/lib/provisioning/drift/drift";
import { LIVES } from "../support/lives";
import { randomSpec, randomValues } from "../support/random-spec";
import { Team, useSlipway } from "../support/slipway";
import { pluginFolder } from "./plugin-folder";
import { SKIPPED_FIELDS } from "./spec-fields";
import { ADMIN_KEY } from "./stand-in/alibaba-ack";
import { startStandIn } from "./stand-in/server";

const SPEC_TRIES = 50;

/** What a plan would do to the cloud, a line for each resource. */
function changesOf({ plan }) {
  return (plan?.steps ?? [])
    .filter(({ action }) => action !== "same" && action !== "import")
    .map(({ action, name, changes }) => `${action} ${name} ${JSON.stringify(changes)}`);
}

/** A team whose account is not the Sandbox. `cloud` is that account as the stand-in holds it. */
class PluginTeam extends Team {
  blueprint;
  blueprintId;
  catalog;
  cloud;
  effectOf;
  private furniture;

  async open(blueprintId, standIn) {
    const blueprint = await loadBlueprint(blueprintId);
    const { account: cloud, credentials, effectOf } = standIn.openAccount(blueprint.cloud);
    Object.assign(this, { blueprint, blueprintId, cloud, effectOf, furniture: [...cloud.objects.keys()] });
    await addAccount(this.ctx, { name: "Stand-in", cloud: blueprint.cloud, credentials });
    return this;
  }

  async account() {
    return (await listAccounts(this.ctx)).find(({ sandbox }) => !sandbox);
  }

  /** The ids of what the account has gained since it was opened. */
  get made() {
    return [...this.cloud.objects.keys()].filter((id) => !this.furniture.includes(id)).sort();
  }

  async planPreset(preset, name = "lab") {
    const { values, pick = {} } = LIVES[this.blueprintId];
    const [first] = Object.values(this.blueprint.presets);
    const spec = { ...Object.fromEntries(Object.keys(first).map((name) => [name, undefined])) };
    for (const [name, list] of Object.entries(pick)) spec[name] = (await this.options(list))[0].value;
    return this.plan(this.blueprintId, name, { ...spec, ...this.blueprint.presets[preset], ...values });
  }

  /** The same seed makes the same choices in any account. */
  async random(seed) {
    const { accountId, region } = await this.proposal(this.blueprintId);
    this.catalog = await openCatalog(this.ctx, { accountId, region });
    const numbers = fc.sample(fc.infiniteStream(fc.noBias(fc.nat())), { seed, numRuns: 1 })[0];
    return randomValues(this.catalog, (limit) => numbers.next().value % limit);
  }

  /** What the wizard would mark. `running` is given for an edit. */
  async issuesOf(spec, running?) {
    const skipped = SKIPPED_FIELDS.filter((path) => spec[path] !== undefined);
    if (skipped.length > 0) return skipped.map((path) => ({ path, code: "unknownField" }));
    const reading = this.blueprint.read(spec, running);
    if (reading.issues.some(isError)) return reading.issues;
    return (await checkAgainstAccount(this.blueprint, reading, { catalog: this.catalog, owned: [], running }))
      .issues;
  }

  /** Deletion protection would only add an edit to each life. */
  async randomSpec(random, kept?) {
    for (let tries = 0; tries < SPEC_TRIES; tries++) {
      const typed = await randomSpec(this.blueprint, random, (spec) => this.issuesOf(spec), kept);
      if (typed)
        return this.blueprint.read({
          ...typed,
          ...(typed.deletionProtection && { deletionProtection: false }),
        }).values;
    }
    throw new Error("The wizard accepted no random spec.");
  }

  /** Plans exactly this spec, for a new deployment or as an edit. */
  async planSpec(spec, deploymentId?) {
    const request = deploymentId
      ? await this.editRequest(deploymentId)
      : { ...(await this.proposal(this.blueprintId)), name: "lab" };
    return this.settled(await planDeployment(this.ctx, { ...request, spec }));
  }

  async settle(deploymentId, way) {
    const run = await this.settled(await settleDrift(this.ctx, { deploymentId, way }));
    // A plan that changes nothing needs no apply.
    return run.status === "succeeded" ? this.deployment(deploymentId) : this.succeed(run);
  }

  /** The spec, the state and the cloud agree. */
  async expectAtRest(id) {
    const run = await this.planEdit(id);
    expect(run.failure).toBeNull();
    expect(changesOf(run), "the next plan").toEqual([]);
    expect(await this.drift(id), "the drift").toEqual([]);
    expect(await this.ctx.state.read(id)).not.toContain(ADMIN_KEY);
  }

  /** Returns the new deployment. No write reaches the cloud. */
  async forgetAndImport({ id, name, resources }) {
    const { writes } = this.cloud;
    const before = writes.length;
    await forgetDeployment(this.ctx, { deploymentId: id, typedName: name });
    const run = await this.planImport(this.blueprintId, "adopted", this.mainOf(resources).id);
    expect(changesOf(run), "the import").toEqual([]);
    const adopted = await this.succeed(run);
    await this.expectAtRest(adopted.id);
    expect(writes.slice(before)).toEqual([]);
    return adopted;
  }

  /** Only the first deployment owns the network around what was imported, so it is the one to destroy. */
  async destroyBoth(forgotten, adopted) {
    await forgetDeployment(this.ctx, { deploymentId: adopted.id, typedName: adopted.name });
    await this.unforget(forgotten.id);
    await this.destroy(forgotten.id);
  }

  async destroy(id) {
    await this.succeed(await this.planDestroy(id));
    expect(this.made, "what is left").toEqual([]);
  }

  mainOf(resources) {
    return resources.find(({ name }) => name === LIVES[this.blueprintId].names[0]);
  }
}

/** A Slipway whose runs load the real plugins. Gives a function that makes a team with an account for a blueprint. */
export async function usePlugins() {
  const folder = mkdtempSync(join(tmpdir(), "slipway-stand-in-"));
  const standIn = await startStandIn(folder);
  Object.assign(process.env, standIn.env);
  const slipway = useSlipway({
    ...standIn.endpoints,
    SLIPWAY_PLUGIN_SOURCE: pluginFolder(),
    SLIPWAY_RUN_SLOTS: "16",
    SLIPWAY_LEASE_SECONDS: "600",
    SLIPWAY_DRIFT_HOURS: "0",
  });
  afterAll(() => {
    standIn.close();
    rmSync(folder, { recursive: true });
    expect([...standIn.unanswered], "calls that the stand-in could not answer").toEqual([]);
  });
  return async (blueprintId) =>
    new PluginTeam(slipway, (await slipway.newTeam()).actor).open(blueprintId, standIn);
}
