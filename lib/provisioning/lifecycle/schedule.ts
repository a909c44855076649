import { eq } from "drizzle-orm";
import { intersection } from "es-toolkit";
import * as z from "zod";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import { asSystem, type Services } from "@/lib/identity/core/context";
import { operation } from "@/lib/identity/core/operation";
import { canOverrideRules } from "@/lib/identity/core/roles";
import { AppError, invalid } from "@/lib/platform/errors";
import { toDeployment } from "../access/relations";
import { isDeployed } from "../core/deployment-status";
import { scaled, sizesOf } from "../core/sizes";
import { nextAfter, occurrences, Weekly } from "../core/weekly";
import { describeTerms } from "../gate/change";
import { passGate } from "../gate/gate";
import { startRun } from "../runs/start-run";
import { teamDeployment, updateDeployment } from "../store/deployments";
import { withinHold } from "../store/former-sizes";
import { loadDeployment } from "../store/loaded-deployment";
import { notifyAbout, recordChange } from "../store/notify";
import { saveRevision, specWithSecrets } from "../store/revisions";
import { quoteSizes } from "../store/size-prices";
import { lockFor, withinLock } from "../store/template-locks";
import { deployments } from "../tables";
import { forEachDue } from "./timer";

/** A request without entries takes the schedule away. */
export const saveSchedule = operation({
  route: "PUT /deployments/{deploymentId}/schedule",
  summary: "Set the weekly schedule",
  permission: "deploy",
  relation: toDeployment("edit"),
  input: Weekly.extend({ deploymentId: z.string() }),
  async run(ctx, { deploymentId, ...weekly }): Promise<void> {
    const { db, actor } = ctx;
    const deployment = await teamDeployment(ctx, deploymentId);
    const { blueprint, revision, account } = await loadDeployment(db, deployment, deployment.appliedRevision);
    const lock = await lockFor(ctx, deployment);
    for (const [index, { sizes, days, time }] of weekly.entries.entries()) {
      const { values, issues } = scaled(blueprint, revision.spec, sizes);
      if (Object.keys(sizes).length === 0) issues.push({ path: "sizes", code: "required" });
      const earlier = weekly.entries.slice(0, index);
      if (earlier.some((other) => other.time === time && intersection(other.days, days).length > 0))
        issues.push({ path: "time", code: "duplicate", params: { value: time } });
      if (issues.length > 0)
        throw invalid(issues.map((issue) => ({ ...issue, path: `entries.${index}.${issue.path}` })));
      if (lock) withinLock(blueprint, lock, { ...deployment, spec: values });
    }
    const schedule =
      weekly.entries.length > 0
        ? { ...weekly, setBy: actor.userId, approved: canOverrideRules(actor), revision: revision.number }
        : null;
    const catalog = catalogFor(ctx, account, deployment.region);
    const sizePrices = await quoteSizes(blueprint, revision.spec, { ...deployment, schedule }, catalog);
    const changes = { schedule, sizePrices, scheduleDueAt: nextAfter(weekly, new Date()) };
    await passGate(ctx, deployment.id, {
      describe(ctx, locked) {
        if (locked.appliedRevision !== deployment.appliedRevision) throw new AppError("editConflict");
        return describeTerms(ctx, locked, changes);
      },
      async record(ctx) {
        await updateDeployment(ctx.db, deployment.id, changes, "schedule");
        await recordChange(ctx, deployment, "deployment.update", { schedule: weekly });
      },
    });
  },
});

/** Entries that were missed are folded into one run, in which the latest value of each size wins. */
export function runSchedules(services: Services): Promise<void> {
  return forEachDue(services, "schedule", async (services, deployment, now) => {
    const { id: deploymentId, teamId, schedule, scheduleDueAt, status, appliedRevision } = deployment;
    await services.db
      .update(deployments)
      .set({ scheduleDueAt: schedule && nextAfter(schedule, now) })
      .where(eq(deployments.id, deploymentId));
    if (!schedule || !isDeployed(status)) return;
    const { blueprint, revision: base } = await loadDeployment(services.db, deployment, appliedRevision);
    const due = occurrences(schedule, now).filter(({ at }) => +at >= Number(scheduleDueAt) && at <= now);
    const wanted = Object.assign({}, ...due.map(({ entry }) => entry.sizes));
    const spec = specWithSecrets(services.vault, blueprint, base);
    const sizes = await withinHold(services.db, deployment, sizesOf(blueprint, spec), wanted);
    const { values, issues } = scaled(blueprint, spec, sizes);
    // On an incomplete deployment, the schedule's run would also finish the run that was stopped.
    if (status === "incomplete" || issues.length > 0)
      return notifyAbout(services, deploymentId, { kind: "scheduleSkipped", params: { status } });
    const ctx = asSystem(services, teamId, schedule.setBy);
    const revision = await saveRevision(ctx, deploymentId, blueprint, values, base);
    const standing = schedule.approved ? { revision: schedule.revision } : null;
    if (revision !== base.number)
      await startRun(ctx, { deploymentId, kind: "deploy", revision, trigger: "schedule", standing });
  });
}
