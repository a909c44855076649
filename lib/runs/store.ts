import { and, eq } from "drizzle-orm";
import { compact } from "es-toolkit";
import { audit, type Auditee } from "@/lib/audit/audit";
import type { Services } from "@/lib/context";
import type { Db } from "@/lib/db/connection";
import { type Deployment, type Run, runs } from "@/lib/db/schema";
import { teamDeployment } from "@/lib/deployments/store";
import { found } from "@/lib/errors";
import { parseId } from "@/lib/input";
import { notify } from "@/lib/notifications/notify";

export async function teamRun(db: Db, teamId: string, id: unknown): Promise<Run> {
  const [run] = await db
    .select()
    .from(runs)
    .where(and(eq(runs.id, parseId(id)), eq(runs.teamId, teamId)));
  return found(run);
}

/** Takes the deployment's lock, then reads the run as it is under that lock. */
export async function lockRun(
  tx: Db,
  teamId: string,
  id: unknown,
): Promise<{ run: Run; deployment: Deployment }> {
  const deployment = await teamDeployment(tx, teamId, (await teamRun(tx, teamId, id)).deploymentId);
  // A worker claims a run without the deployment's lock, and passes over one whose row is held.
  const [run] = await tx
    .select()
    .from(runs)
    .where(eq(runs.id, parseId(id)))
    .for("no key update");
  return { run: found(run), deployment };
}

export async function updateRun(
  { signals }: Services,
  tx: Db,
  id: string,
  changes: Partial<Run>,
): Promise<void> {
  await tx.update(runs).set(changes).where(eq(runs.id, id));
  await signals.send(tx, `run:${id}`);
}

export async function queueApply(services: Services, tx: Db, { id }: Run, by: Auditee): Promise<void> {
  await updateRun(services, tx, id, {
    status: "applyQueued",
    confirmedBy: by.userId,
    confirmedAt: new Date(),
  });
  await audit(tx, by, "run.confirm", id);
  await services.signals.send(tx, "jobs:runs");
}

export async function finishRun(
  services: Services,
  tx: Db,
  run: Run,
  changes: Partial<Run> & Pick<Run, "status">,
): Promise<void> {
  await updateRun(services, tx, run.id, { ...changes, sealedBinding: null, finishedAt: new Date() });
  await audit(tx, { teamId: run.teamId }, "run.finish", run.id, { status: changes.status });
  if (changes.status === "interrupted" || (changes.status === "failed" && (run.confirmedAt || run.trigger))) {
    const { teamId, deploymentId, number, createdBy } = run;
    await notify(services, tx, {
      teamId,
      deploymentId,
      kind: "runFailed",
      path: `/runs/${run.id}`,
      params: { number, reason: changes.failure?.code ?? changes.failure?.reason ?? "unknown" },
      audience: { people: compact([createdBy, run.confirmedBy]), role: "admin" },
    });
  }
}

export function bindingOwner(runId: string): string {
  return `binding:${runId}`;
}
