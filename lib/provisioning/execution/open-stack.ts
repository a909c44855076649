import { desc, eq, inArray } from "drizzle-orm";
import { attempt } from "es-toolkit";
import { map } from "es-toolkit/compat";
import { newEncryptionSalt } from "@/lib/engine/internals/stack-key";
import { State } from "@/lib/engine/internals/state";
import type { FailureReason } from "@/lib/engine/types";
import type { Services } from "@/lib/identity/core/context";
import type { Db } from "@/lib/platform/db/connection";
import { found, messageOf } from "@/lib/platform/errors";
import { passphraseOwner, updateDeployment } from "../store/deployments";
import { type Deployment, deployments, snapshots } from "../tables";

/** This error stops a run before its engine starts. */
export class RunRefused extends Error {
  constructor(
    readonly reason: FailureReason,
    message = "",
  ) {
    super(message);
  }
}

/** A stack that has been used is never taken to be empty, which would double every resource. */
export async function storedStateOf(
  { state: store }: Services,
  { id, appliedRevision }: Deployment,
): Promise<{ state: State; isNew: boolean }> {
  const text = await store
    .read(id)
    .catch((error) => Promise.reject(new RunRefused("stateUnreachable", messageOf(error))));
  if (text === undefined && !appliedRevision) return { state: new State(), isNew: true };
  const [, state] = attempt(() => State.fromCheckpoint(found(text)));
  if (!state) throw new RunRefused("stateMissing");
  return { state, isNew: false };
}

/** Gives a new deployment its stack. */
export async function openStackOf(
  services: Services,
  deployment: Deployment,
): Promise<{ state: State; encryptionSalt: string }> {
  const { db, vault } = services;
  const { id, sealedPassphrase } = deployment;
  const { state, isNew } = await storedStateOf(services, deployment);
  if (isNew) await services.state.write(id, state.toCheckpoint(id));
  const encryptionSalt =
    deployment.encryptionSalt ??
    state.encryptionSalt ??
    (await newEncryptionSalt(vault.open(sealedPassphrase, passphraseOwner(id))));
  if (!deployment.encryptionSalt)
    await db.update(deployments).set({ encryptionSalt }).where(eq(deployments.id, id));
  return { state, encryptionSalt };
}

/** The status changes first, so that no crash leaves an older state under a deployment that says Ready. */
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

const KEPT_SNAPSHOTS = 30;

/** Keeps a state, unless it is the one that was kept last. */
export async function snapshot(
  db: Db,
  { deploymentId, number }: { deploymentId: string; number?: number },
  state: State,
  moment: (typeof snapshots.$inferInsert)["moment"],
): Promise<void> {
  const own = eq(snapshots.deploymentId, deploymentId);
  const kept = await db
    .select({ id: snapshots.id, digest: snapshots.digest })
    .from(snapshots)
    .where(own)
    .orderBy(desc(snapshots.createdAt));
  const { digest, summary } = state;
  if (state.resources.length === 0 && kept.length === 0) return;
  if (kept[0]?.digest === digest) return;
  await db.insert(snapshots).values({
    deploymentId,
    runNumber: number,
    moment,
    digest,
    resources: summary.resources,
    checkpoint: state.toCheckpoint(deploymentId),
  });
  if (kept.length >= KEPT_SNAPSHOTS)
    await db.delete(snapshots).where(inArray(snapshots.id, map(kept.slice(KEPT_SNAPSHOTS - 1), "id")));
}
