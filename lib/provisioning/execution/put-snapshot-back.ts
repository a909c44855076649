import { eq } from "drizzle-orm";
import { attempt } from "es-toolkit";
import { State } from "@/lib/engine/internals/state";
import type { Services } from "@/lib/identity/core/context";
import { messageOf } from "@/lib/platform/errors";
import { updateDeployment } from "@/lib/provisioning/store/deployments";
import { snapshot } from "@/lib/provisioning/store/snapshots";
import { type Deployment, snapshots } from "@/lib/provisioning/tables";
import { RunRefused } from "./open-stack";

/** The database learns of it first, so that no crash leaves an older state under a deployment that says Ready. */
export async function putSnapshotBack(
  { db, state: store }: Services,
  { id: deploymentId, status }: Deployment,
  snapshotId: string,
): Promise<void> {
  const [kept] = await db.select().from(snapshots).where(eq(snapshots.id, snapshotId));
  if (!kept) throw new RunRefused("stateMissing");
  const unreachable = (error: unknown): Promise<never> =>
    Promise.reject(new RunRefused("stateUnreachable", messageOf(error)));
  const text = await store
    .prepare()
    .then(() => store.read(deploymentId))
    .catch(unreachable);
  const [, present] = attempt(() => State.fromCheckpoint(text ?? ""));
  if (present) await snapshot(db, { deploymentId }, present, "replaced");
  if (status === "ready") await updateDeployment(db, deploymentId, { status: "incomplete" });
  await store.write(deploymentId, kept.checkpoint).catch(unreachable);
}
