import { eq } from "drizzle-orm";
import { cloneDeep, intersection } from "es-toolkit";
import { set } from "es-toolkit/compat";
import * as z from "zod";
import { audit } from "@/lib/audit/audit";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import type { Context, Services } from "@/lib/context";
import { deployments } from "@/lib/db/schema";
import { saveRevision, secretsOf } from "@/lib/deployments/revisions";
import { teamDeployment, updateDeployment } from "@/lib/deployments/store";
import { invalid } from "@/lib/errors";
import { parseInput } from "@/lib/input";
import type { JsonObject } from "@/lib/json";
import { notify } from "@/lib/notifications/notify";
import { loadWork } from "@/lib/runs/engine-task";
import { startRun } from "@/lib/runs/start-run";
import { isError } from "@/lib/spec/issues";
import type { Reading } from "@/lib/spec/read";
import { restoreSecrets } from "@/lib/spec/secrets";
import { authorize, governs } from "@/lib/teams/roles";
import { lockOn, withinLock } from "@/lib/templates/locks";
import { asTimer, forEachDue } from "./timer";
import { nextAfter, occurrences, sizeKey, Weekly, type WeeklyEntry } from "./weekly";

export const ScheduleRequest = Weekly.extend({ deploymentId: z.string() });

export interface Schedule extends Weekly {
  setBy: string;
  /** An admin set it, so its runs need no approval. */
  approved: boolean;
}

function scaled(blueprint: Blueprint, spec: JsonObject, sizes: WeeklyEntry["sizes"]): Reading {
  const paths = new Map(blueprint.scalable(spec).map((size) => [sizeKey(size), size.path]));
  const next = cloneDeep(spec);
  const unknown = Object.keys(sizes).filter((key) => !paths.has(key));
  for (const [key, path] of paths) if (sizes[key] !== undefined) set(next, path, sizes[key]);
  const reading = blueprint.read(next, spec);
  return {
    ...reading,
    issues: [...unknown.map((path) => ({ path, code: "unknownField" })), ...reading.issues.filter(isError)],
  };
}

/** Without entries, it takes the schedule away. */
export async function saveSchedule(ctx: Context, raw: unknown): Promise<void> {
  const { actor } = ctx;
  authorize(actor, "deploy");
  const { deploymentId, ...weekly } = parseInput(ScheduleRequest, raw);
  await ctx.db.transaction(async (tx) => {
    const deployment = await teamDeployment(tx, actor.teamId, deploymentId);
    const { blueprint, revision } = await loadWork(tx, deployment, deployment.appliedRevision);
    const lock = governs(actor) ? null : await lockOn(tx, deployment);
    for (const [index, { sizes, days, time }] of weekly.entries.entries()) {
      const { values, issues } = scaled(blueprint, revision.spec, sizes);
      if (Object.keys(sizes).length === 0) issues.push({ path: "sizes", code: "required" });
      if (
        weekly.entries
          .slice(0, index)
          .some((other) => other.time === time && intersection(other.days, days).length > 0)
      )
        issues.push({ path: "time", code: "duplicate", params: { value: time } });
      if (issues.length > 0)
        throw invalid(issues.map((issue) => ({ ...issue, path: `entries.${index}.${issue.path}` })));
      if (lock) withinLock(blueprint, lock, { ...deployment, spec: values });
    }
    const schedule =
      weekly.entries.length > 0 ? { ...weekly, setBy: actor.userId, approved: governs(actor) } : null;
    await updateDeployment(tx, deployment.id, { schedule, scheduleDueAt: nextAfter(weekly, new Date()) });
    await audit(tx, actor, "deployment.update", deployment.id, { schedule: weekly });
  });
}

/** Entries that were missed are folded into one run, in which the latest value of each size wins. */
export function runSchedules(services: Services): Promise<void> {
  return forEachDue(services, "scheduleDueAt", async (tx, deployment, now) => {
    const { id: deploymentId, teamId, schedule, scheduleDueAt, status, appliedRevision } = deployment;
    await tx
      .update(deployments)
      .set({ scheduleDueAt: schedule && nextAfter(schedule, now) })
      .where(eq(deployments.id, deploymentId));
    if (!schedule || (status !== "ready" && status !== "incomplete")) return;
    const { blueprint, revision: base } = await loadWork(tx, deployment, appliedRevision);
    const due = occurrences(schedule, now).filter(({ at }) => +at >= Number(scheduleDueAt) && at <= now);
    const spec = restoreSecrets(blueprint.fields, base.spec, secretsOf(services.vault, base));
    const { values, issues } = scaled(
      blueprint,
      spec,
      Object.assign({}, ...due.map(({ entry }) => entry.sizes)),
    );
    // On an incomplete deployment, it would also finish whatever run was stopped.
    if (status === "incomplete" || issues.length > 0)
      return notify(services, tx, {
        teamId,
        deploymentId,
        kind: "scheduleSkipped",
        params: { status },
        path: `/deployments/${deploymentId}`,
      });
    const ctx = asTimer(services, teamId, schedule.setBy);
    const revision = await saveRevision(ctx, tx, deploymentId, blueprint, values, base);
    if (revision !== base.number)
      await startRun(ctx, tx, { deploymentId, kind: "deploy", revision, trigger: "schedule" });
  });
}
