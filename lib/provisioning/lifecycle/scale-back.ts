import { addHours } from "date-fns";
import { isEmptyObject, omit } from "es-toolkit";
import { asSystem, type Services } from "@/lib/identity/core/context";
import type { Db } from "@/lib/platform/db/connection";
import { changedSizes } from "../core/scale-back";
import { startRun } from "../runs/start-run";
import { updateDeployment } from "../store/deployments";
import { loadDeployment } from "../store/loaded-deployment";
import { notifyAbout } from "../store/notify";
import { runningSpec, saveRevision, specWithSecrets } from "../store/revisions";
import { lockOpenRun } from "../store/runs";
import type { Deployment, Run } from "../tables";
import { scaled } from "./schedule";
import { forEachDue } from "./timer";

const RETRY_HOURS = 1;

/** After a deploy. A person's scaling without an end is for good, so those sizes no longer go back. */
export async function scaleBackAfter(db: Db, run: Run, deployment: Deployment): Promise<Partial<Deployment>> {
  const { scaleBack, scaleBackDueAt } = deployment;
  if (run.trigger === "scaleBack" || run.kind === "destroy") return { scaleBack: null, scaleBackDueAt: null };
  if (run.trigger || (!run.until && !scaleBack)) return {};
  const { blueprint, revision } = await loadDeployment(db, deployment, run.revision);
  const changed = changedSizes(blueprint, await runningSpec(db, deployment), revision.spec);
  if (run.until)
    return {
      scaleBack: { sizes: { ...changed, ...scaleBack?.sizes }, setBy: run.createdBy },
      scaleBackDueAt: run.until,
    };
  const sizes = omit(scaleBack?.sizes ?? {}, Object.keys(changed));
  return scaleBack && !isEmptyObject(sizes)
    ? { scaleBack: { ...scaleBack, sizes }, scaleBackDueAt }
    : { scaleBack: null, scaleBackDueAt: null };
}

/** It tries each hour, until a run has taken the sizes back. */
export function runScaleBacks(services: Services): Promise<void> {
  return forEachDue(services, "scaleBackDueAt", async (services, deployment, now) => {
    const { db, vault } = services;
    const { id: deploymentId, teamId, scaleBack, status, appliedRevision } = deployment;
    await updateDeployment(db, deploymentId, { scaleBackDueAt: addHours(now, RETRY_HOURS) });
    if (status === "incomplete" || (await lockOpenRun(db, deploymentId))?.trigger) return;

    const { blueprint, revision: base } = await loadDeployment(db, deployment, appliedRevision);
    const { values, issues } = scaled(
      blueprint,
      specWithSecrets(vault, blueprint, base),
      scaleBack?.sizes ?? {},
    );
    const ctx = asSystem(services, teamId, scaleBack?.setBy ?? deployment.ownerId);
    const revision =
      issues.length === 0 && status === "ready"
        ? await saveRevision(ctx, deploymentId, blueprint, values, base)
        : base.number;
    if (revision !== base.number)
      return void (await startRun(ctx, { deploymentId, kind: "deploy", revision, trigger: "scaleBack" }));
    await updateDeployment(db, deploymentId, { scaleBack: null, scaleBackDueAt: null });
    if (issues.length > 0) await notifyAbout(services, deploymentId, { kind: "scaleBackSkipped" });
  });
}
