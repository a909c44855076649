import { addHours } from "date-fns";
import { isEqual } from "es-toolkit";
import { asSystem, type Services } from "@/lib/identity/core/context";
import { isError } from "@/lib/platform/issues";
import { placedSizes, sizesOf, withSizes } from "../core/sizes";
import { startRun } from "../runs/start-run";
import { updateDeployment } from "../store/deployments";
import { withinHold } from "../store/former-sizes";
import { loadDeployment } from "../store/loaded-deployment";
import { notifyAbout } from "../store/notify";
import { saveRevision, specWithSecrets } from "../store/revisions";
import { lockOpenRun } from "../store/runs";
import { forEachDue } from "./timer";

const RETRY_HOURS = 1;

/** A scale-back is tried each hour, until a run has put the sizes back. */
export function runScaleBacks(services: Services): Promise<void> {
  return forEachDue(services, "scaleBack", async (services, deployment, now) => {
    const { db, vault } = services;
    const { id: deploymentId, teamId, status, appliedRevision } = deployment;
    const scaleBack = deployment.scaleBack && { ...deployment.scaleBack, overdue: true };
    await updateDeployment(db, deploymentId, {
      scaleBack,
      scaleBackDueAt: addHours(now, RETRY_HOURS),
    });
    if (status === "incomplete" || (await lockOpenRun(db, deploymentId))?.trigger) return;

    const { blueprint, revision: base } = await loadDeployment(db, deployment, appliedRevision);
    const sizes = placedSizes(blueprint, base.spec, scaleBack?.sizes ?? {});
    const wanted = await withinHold(db, deployment, sizesOf(blueprint, base.spec), sizes);
    const spec = specWithSecrets(vault, blueprint, base);
    const { values, issues } = blueprint.read(withSizes(blueprint, spec, wanted), spec);
    const fits = !issues.some(isError);
    if (!fits || !isEqual(sizes, scaleBack?.sizes)) {
      await updateDeployment(db, deploymentId, { scaleBack: scaleBack && { ...scaleBack, sizes } });
      await notifyAbout(services, deploymentId, { kind: "scaleBackSkipped" });
    }
    const ctx = asSystem(services, teamId, scaleBack?.setBy ?? deployment.ownerId);
    const revision =
      fits && status === "ready"
        ? await saveRevision(ctx, deploymentId, blueprint, values, base)
        : base.number;
    const standing = scaleBack && { revision: scaleBack.revision };
    if (revision === base.number)
      await updateDeployment(db, deploymentId, { scaleBack: null, scaleBackDueAt: null });
    else await startRun(ctx, { deploymentId, kind: "deploy", revision, trigger: "scaleBack", standing });
  });
}
