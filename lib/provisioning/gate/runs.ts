import { compact, uniq } from "es-toolkit";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import { NO_COST } from "@/lib/blueprints/price";
import type { Activity, OpenJob, Services } from "@/lib/identity/core/context";
import { roleOf } from "@/lib/identity/teams/members";
import type { Db } from "@/lib/platform/db/connection";
import { found, type Problem } from "@/lib/platform/errors";
import type { JsonObject } from "@/lib/platform/json";
import { isScheduleOrphaned } from "../access/relations";
import { isWithin } from "../core/following";
import { deletedIds, deletesMachinesOrData, isDestructive, needsTypedName, type RunPlan } from "../core/plan";
import type { Priced, Setup } from "../core/setup";
import { sizesOf, withSizes } from "../core/sizes";
import { sharesOf } from "../store/allocations";
import { deploymentManaging } from "../store/claims";
import { costingAfter } from "../store/costings";
import { dependentsOf, parentBeingDeleted } from "../store/dependents";
import { loadDeployment, type LoadedDeployment, type LoadedRun } from "../store/loaded-deployment";
import { revisionOf, runningSpec } from "../store/revisions";
import { type Review, reviewsOf, stoppedRun } from "../store/runs";
import { lockOn } from "../store/template-locks";
import type { Deployment, Run } from "../tables";
import type { Change } from "./change";

/** Lists the jobs that a plan ends by deleting their cluster or queue, or by making the queue too small. */
function jobsEndedBy(
  { steps }: RunPlan,
  blueprint: Blueprint,
  [running, next]: [JsonObject, JsonObject],
  { jobs, jobsKnown }: Activity,
): { jobs: OpenJob[]; unknown: boolean } {
  const [before, after] = [blueprint.queues(running), blueprint.queues(next)];
  const deleted = steps
    .filter((step) => isDestructive(step) && blueprint.resourceTypes[step.type]?.category === "compute")
    .map(({ name }) => name);
  if (deleted.some((name) => !before.some(({ resource }) => resource === name)))
    return { jobs, unknown: !jobsKnown };

  const shrunk = before.flatMap(({ name, resource, most: max }) => {
    const limit = after.find((queue) => queue.name === name)?.most ?? max;
    return deleted.includes(resource) || limit < max ? [{ name, resource, limit }] : [];
  });
  const ended = shrunk.flatMap(({ name, resource, limit }) => {
    const own = jobs.filter(({ queue }) => queue === name);
    if (deleted.includes(resource)) return own;
    // A job that waits is not ended by a smaller queue.
    const started = own.filter(({ hosts }) => hosts.length > 0);
    return limit < uniq(started.flatMap(({ hosts }) => hosts)).length ? started : [];
  });
  return { jobs: ended, unknown: !jobsKnown && shrunk.length > 0 };
}

/** A timer acts only on what a person set up, so it may confirm less than a person. */
export type Confirmer = "person" | "timer";

/** Lists the plan's conflicts with the team's other deployments. */
async function conflictsOf(
  db: Db,
  run: Run,
  plan: RunPlan,
  { deployment, revision }: LoadedDeployment,
): Promise<Problem[]> {
  const names = (await dependentsOf(db, deployment, deletedIds(plan))).map(({ name }) => name).join(", ");
  const name =
    run.kind === "import" && (await deploymentManaging(db, run.teamId, run.imports, deployment.id));
  const going = run.kind === "deploy" && (await parentBeingDeleted(db, run, revision.spec));
  return compact<Problem | false | "" | undefined>([
    going && { code: "parentGoing", params: { name: going } },
    names && { code: "hasDependents", params: { names } },
    name && { code: "alreadyManaged", params: { name } },
  ]);
}

/** Lists the reasons why a timer must leave this plan to a person. */
async function needsPerson(
  db: Db,
  { trigger, priceAfter }: Run,
  { steps, unrecorded, notes }: RunPlan,
  { deployment, blueprint }: LoadedDeployment,
): Promise<Problem[]> {
  const losesData = steps.some(
    ({ action, type }) =>
      action === "replace" || (action === "delete" && blueprint.resourceTypes[type]?.holdsData),
  );
  return compact<Problem | false | undefined>([
    trigger === "expiry" &&
      Number(deployment.expiresAt ?? Infinity) > Date.now() && { code: "expiryExtended" },
    (losesData || unrecorded.length > 0) && { code: "losesData" },
    notes?.effects.some(({ change }) => change === "restart") && { code: "restartsMachines" },
    trigger === "budget" && (await stoppedRun(db, deployment)) && { code: "finishesStoppedRun" },
    trigger === "advisor" &&
      !(deployment.following && isWithin(priceAfter, deployment.following.limit)) && { code: "beyondBounds" },
    trigger === "schedule" && (await isScheduleOrphaned(db, deployment)) && { code: "ownerGone" },
  ]);
}

/** Gives the result that was approved with the timer: the machines of that day, at this run's sizes. */
async function standingOf(db: Db, run: Run, blueprint: Blueprint, after: Setup): Promise<Priced | undefined> {
  if (run.trigger === "expiry") return after;
  if (!run.standing?.price) return undefined;
  const { spec } = await revisionOf(db, run.deploymentId, run.standing.revision);
  return { spec: withSizes(blueprint, spec, sizesOf(blueprint, after.spec)), price: run.standing.price };
}

export async function describeLoadedRun(
  { db, activityOf }: Services,
  loaded: LoadedRun,
  confirmer: Confirmer,
  reviews: Review[],
): Promise<Change> {
  const { run, deployment, blueprint, account, revision } = loaded;
  const plan = found(run.plan ?? undefined);
  const running = await runningSpec(db, deployment);
  const [deploys, timer] = [run.kind === "deploy", confirmer === "timer"];
  const role = await roleOf(db, run.teamId, run.createdBy);

  const after = { ...(await costingAfter(db, run, deployment, revision.spec)), spec: revision.spec };
  const scaledBack = run.priceScaledBack &&
    after.terms.scaleBack && {
      spec: withSizes(blueprint, after.spec, after.terms.scaleBack.sizes),
      price: run.priceScaledBack,
    };

  return {
    ...{ blueprint, account, deployment, role, after },
    shares: await sharesOf(db, run.teamId, deployment.id),
    // Only a deploy makes anything new, so other runs are compared with their own result.
    before: deploys
      ? running && {
          spec: running,
          price: run.priceBefore ?? NO_COST,
          sizePrices: run.sizePricesBefore,
          terms: deployment,
        }
      : after,
    scaledBack: scaledBack || undefined,
    // Limits that a budget has lowered come back as soon as there is any money.
    hours: run.trigger === "budget" ? 0 : undefined,
    adopts: run.kind === "import",
    deletes: deletesMachinesOrData(plan, blueprint)
      ? "machines"
      : plan.steps.some(isDestructive)
        ? "resources"
        : undefined,
    ends:
      blueprint.workload === "jobs" && running
        ? {
            ...jobsEndedBy(plan, blueprint, [running, after.spec], await activityOf(db, deployment.id)),
            agreed: run.onJobs === "end" || (timer && deployment.timersEndJobs && run.trigger !== "budget"),
          }
        : undefined,
    needsName: !timer && needsTypedName(plan),
    lock: deploys && role !== "admin" ? await lockOn(db, deployment) : null,
    obstacles: [
      ...(await conflictsOf(db, run, plan, loaded)),
      ...(timer ? await needsPerson(db, run, plan, loaded) : []),
    ],
    approvals: reviews.flatMap(({ kind, role, reasons }) =>
      kind === "approve" && role ? [{ role, reasons }] : [],
    ),
    standing: timer ? await standingOf(db, run, blueprint, after) : undefined,
  };
}

export async function describeRun(
  services: Services,
  run: Run,
  deployment: Deployment,
  confirmer: Confirmer,
  knownReviews?: Review[],
): Promise<Change> {
  const loaded = { run, ...(await loadDeployment(services.db, deployment, run.revision)) };
  return describeLoadedRun(services, loaded, confirmer, knownReviews ?? (await reviewsOf(services.db, run)));
}
