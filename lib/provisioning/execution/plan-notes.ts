import { isEqual, isSubset, uniqWith } from "es-toolkit";
import { safeguardsGivenUp } from "@/lib/blueprints/advised-spec";
import { stoppedIn } from "@/lib/blueprints/partial-price";
import type { Plan } from "@/lib/engine/types";
import { accessTo } from "@/lib/identity/accounts/access";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import type { Services } from "@/lib/identity/core/context";
import { ifRefused } from "@/lib/platform/errors";
import type { JsonObject } from "@/lib/platform/json";
import { alwaysRestarting, type Edit } from "@/lib/spec/edits";
import { IN_PLACE } from "@/lib/spec/field";
import { deletesMachinesOrData, type PlanNotes } from "../core/plan";
import { withSizes } from "../core/sizes";
import { checkAgainstAccount, failedChecksFor } from "../deployments/account-checks";
import { pendingAfterRun } from "../store/former-sizes";
import { type LoadedRun, programOf } from "../store/loaded-deployment";
import { specWithSecrets } from "../store/revisions";
import type { Revision } from "../tables";

/** A plan that undoes drift edits no field, and is an update to the provider all the same. */
function restartsOfRestore({ blueprint, revision }: LoadedRun, { steps }: Plan): Edit[] {
  const updatesMachines = steps.some(
    ({ action, type }) => action === "update" && blueprint.resourceTypes[type]?.category === "compute",
  );
  return updatesMachines
    ? alwaysRestarting(blueprint.fields, revision.spec).map((path) => ({ path, change: "restart" }))
    : [];
}

/** Tells whether going back to the former sizes would delete storage that the plan makes or keeps. */
async function scaleBackLosesData({ db, vault }: Services, loaded: LoadedRun): Promise<boolean> {
  const { run, deployment, blueprint, revision } = loaded;
  const { scaleBack } = await pendingAfterRun(db, run, deployment);
  const storageOf = (spec: JsonObject): string[] =>
    programOf(loaded, spec)
      .resources.filter(({ type }) => blueprint.resourceTypes[type]?.holdsData)
      .map(({ name }) => name);
  const spec = specWithSecrets(vault, blueprint, revision);
  return !isSubset(storageOf(withSizes(blueprint, spec, scaleBack?.sizes ?? {})), storageOf(spec));
}

/** If the cloud does not say, the plan still has its general warning. */
async function subscriptionsIn(
  { clouds, vault }: Services,
  { account, deployment, blueprint }: LoadedRun,
  running: JsonObject,
): Promise<PlanNotes["subscriptions"]> {
  const source = blueprint.fleet(running, deployment.resources)?.source;
  if (!source?.ids.length) return undefined;
  const cloud = clouds.monitor(accessTo(vault, account)).region(deployment.region);
  const fleet = await cloud.fleet(source).catch(ifRefused(() => undefined));
  return fleet?.nodes
    .filter(({ billing }) => billing === "subscription")
    .map(({ id, name }) => ({ id, name }));
}

/** Gathers what the confirmer should know and the steps do not say. `live` is the revision that runs now. */
export async function notesOn(
  services: Services,
  loaded: LoadedRun,
  live: Revision | undefined,
  plan: Plan,
): Promise<PlanNotes> {
  const { run, deployment, revision, blueprint, account } = loaded;

  const running = live?.spec;
  const atDeletion =
    running && deletesMachinesOrData(plan, blueprint)
      ? blueprint.rules(running).filter((issue) => issue.atDeletion)
      : [];
  const subscriptions =
    running && atDeletion.length > 0 ? await subscriptionsIn(services, loaded, running) : undefined;
  const stopped = stoppedIn(deployment.price, deployment.priceWhileStopped);
  if (run.kind !== "deploy")
    return { effects: [], warnings: atDeletion, subscriptions, stopped, loginGaps: [], unready: [] };

  // A new password is an edit too, and only the secrets themselves show it.
  const whole = (one: Revision): JsonObject => specWithSecrets(services.vault, blueprint, one);
  const reading = blueprint.read(revision.spec, running);
  const catalog = catalogFor(services, account, deployment.region);
  const checked = await checkAgainstAccount(blueprint, reading, {
    catalog,
    owned: deployment.resources,
    running,
  });
  const givenUp = running
    ? await safeguardsGivenUp(blueprint, running, revision.spec, catalog).catch(ifRefused(() => []))
    : [];
  const edits = live ? blueprint.edits(whole(live), whole(revision)) : [];
  return {
    effects: (edits.length > 0 ? edits : restartsOfRestore(loaded, plan))
      .filter(({ change }) => change !== "update" && IN_PLACE.includes(change))
      .map(({ path, change }) => ({ path, change })),
    warnings: uniqWith(
      [...atDeletion, ...givenUp, ...reading.issues, ...checked.issues].filter(({ warning }) => warning),
      isEqual,
    ),
    subscriptions,
    stopped,
    loginGaps: blueprint.loginGaps(revision.spec),
    scaleBackWaits: run.until ? await scaleBackLosesData(services, loaded) : undefined,
    unready: await failedChecksFor(blueprint, running, revision.spec, catalog).catch(ifRefused(() => [])),
  };
}
