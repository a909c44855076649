import { isEmptyObject, omit } from "es-toolkit";
import { loadBlueprint } from "@/lib/blueprints/registry";
import type { Db } from "@/lib/platform/db/connection";
import type { JsonObject } from "@/lib/platform/json";
import { changedSizes, type Sizes } from "../core/sizes";
import type { FormerSizes } from "../core/timers";
import type { Deployment, Run } from "../tables";
import { updateDeployment } from "./deployments";
import { revisionOf, runningSpec } from "./revisions";

export type PendingSizes = Pick<Deployment, "scaleBack" | "scaleBackDueAt" | "budgetHold">;
type Scaling = Pick<Run, "kind" | "trigger" | "until" | "revision" | "createdBy" | "plan">;

/** This stands for a scaling that a person makes for good. */
export const BY_HAND: Scaling = {
  kind: "deploy",
  trigger: null,
  until: null,
  revision: 0,
  createdBy: "",
  plan: null,
};

function except<Former extends FormerSizes>(former: Former | null, changed: Sizes): Former | null {
  const sizes = omit(former?.sizes ?? {}, Object.keys(changed));
  return former && !isEmptyObject(sizes) ? { ...former, sizes } : null;
}

/** Gives the sizes that are still to be put back after a run. A size that the run sets no longer goes back. */
export function pendingAfter(run: Scaling, pending: PendingSizes, changed: Sizes): PendingSizes {
  const { kind, trigger, until, revision, createdBy, plan } = run;
  if (kind === "destroy") return { scaleBack: null, scaleBackDueAt: null, budgetHold: null };
  const budgetHold = trigger === "budget" ? pending.budgetHold : except(pending.budgetHold, changed);
  if (until) {
    const sizes = { ...changed, ...pending.scaleBack?.sizes };
    const scaleBack = { sizes, revision, setBy: createdBy, waits: plan?.notes?.scaleBackWaits };
    return { scaleBack, scaleBackDueAt: until, budgetHold };
  }
  const scaleBack = trigger === "scaleBack" ? null : except(pending.scaleBack, trigger ? {} : changed);
  return { scaleBack, scaleBackDueAt: scaleBack && pending.scaleBackDueAt, budgetHold };
}

/** A caller that has the run's spec passes it, because a speculative plan's is not stored. */
export async function pendingAfterRun(
  db: Db,
  run: Run,
  deployment: Deployment,
  known?: JsonObject,
): Promise<PendingSizes> {
  if (!run.until && !deployment.scaleBack && !deployment.budgetHold) return pendingAfter(run, deployment, {});
  const blueprint = await loadBlueprint(deployment.blueprintId);
  const spec = known ?? (await revisionOf(db, deployment.id, run.revision)).spec;
  return pendingAfter(run, deployment, changedSizes(blueprint, await runningSpec(db, deployment), spec));
}

/** A timer's size within a budget's held limit becomes the size to put back. Returns the sizes to apply now. */
export async function withinHold(
  db: Db,
  { id, budgetHold: hold }: Deployment,
  present: Sizes,
  wanted: Sizes,
): Promise<Sizes> {
  if (!hold) return wanted;
  const held = Object.entries(wanted).filter(([key, size]) => size <= (hold.sizes[key] ?? -1));
  await updateDeployment(db, id, {
    budgetHold: { ...hold, sizes: { ...hold.sizes, ...Object.fromEntries(held) } },
  });
  return {
    ...wanted,
    ...Object.fromEntries(held.map(([key, size]) => [key, Math.min(size, present[key] ?? size)])),
  };
}
