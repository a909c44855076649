import { eq } from "drizzle-orm";
import { attempt } from "es-toolkit";
import { newEncryptionSalt } from "@/lib/engine/internals/stack-key";
import { State } from "@/lib/engine/internals/state";
import type { FailureReason } from "@/lib/engine/types";
import type { Services } from "@/lib/identity/core/context";
import { messageOf } from "@/lib/platform/errors";
import { passphraseOwner } from "../store/deployments";
import { type Deployment, deployments } from "../tables";

/** Stops a run before its engine starts. */
export class RunRefused extends Error {
  constructor(
    readonly reason: FailureReason,
    message = "",
  ) {
    super(message);
  }
}

/** Gives a new deployment its stack. One that has been used is never started afresh, which would double every resource. */
export async function openStackOf(
  { db, state: store, vault }: Services,
  deployment: Deployment,
): Promise<{ state: State; encryptionSalt: string }> {
  const { id, appliedRevision, sealedPassphrase } = deployment;
  const text = await store
    .read(id)
    .catch((error) => Promise.reject(new RunRefused("stateUnreachable", messageOf(error))));
  const state =
    text === undefined
      ? appliedRevision
        ? null
        : new State()
      : attempt(() => State.fromCheckpoint(text))[1];
  if (!state) throw new RunRefused("stateMissing");
  if (text === undefined) await store.write(id, state.toCheckpoint(id));
  const encryptionSalt =
    deployment.encryptionSalt ??
    state.encryptionSalt ??
    (await newEncryptionSalt(vault.open(sealedPassphrase, passphraseOwner(id))));
  if (!deployment.encryptionSalt)
    await db.update(deployments).set({ encryptionSalt }).where(eq(deployments.id, id));
  return { state, encryptionSalt };
}
