import { loadBlueprint } from "@/lib/blueprints/registry";
import { teamAccount } from "@/lib/identity/accounts/access";
import type { Services } from "@/lib/identity/core/context";
import { withoutPaths } from "@/lib/spec/references";
import { splitSecrets } from "@/lib/spec/secrets";
import { daysFromNow, expiring } from "../core/expiry-times";
import { deploymentById, passphraseOwner } from "../store/deployments";
import type { LoadedRun } from "../store/loaded-deployment";
import { secretsOwner } from "../store/revisions";
import type { Deployment, speculativePlans } from "../tables";
import type { Speculation } from "./speculative-plans";

type SpeculativePlan = typeof speculativePlans.$inferSelect;

async function unsavedDraft(
  { vault, newStackKey }: Services,
  { id, teamId, name, accountId, createdAt, createdBy }: SpeculativePlan,
  { blueprintId, region }: Speculation,
): Promise<Deployment> {
  const { passphrase, encryptionSalt } = await newStackKey();
  return {
    id,
    teamId,
    name,
    accountId,
    region,
    blueprintId,
    createdAt,
    updatedAt: createdAt,
    removedAt: null,
    ownerId: createdBy,
    editorIds: [],
    userIds: [],
    exemption: null,
    lock: null,
    protected: false,
    sealedPassphrase: vault.seal(passphrase, passphraseOwner(id)),
    encryptionSalt,
    status: "draft",
    appliedRevision: null,
    liveRevision: null,
    imported: false,
    staleState: false,
    resources: [],
    outputs: {},
    price: null,
    priceWhileStopped: null,
    sizePrices: null,
    expiresAt: null,
    lifetimeDays: null,
    expiryDueAt: null,
    schedule: null,
    scheduleDueAt: null,
    scaleBack: null,
    scaleBackDueAt: null,
    budgetHold: null,
    following: null,
    heldTimers: [],
    timersEndJobs: false,
  };
}

/** Makes in memory the rows that `planDeployment` would store, so that the same code can price and judge them. */
export async function unsavedRun(
  services: Services,
  plan: SpeculativePlan,
  speculation: Speculation,
): Promise<LoadedRun> {
  const { db, vault } = services;
  const { id, teamId, createdAt, createdBy } = plan;
  const { values, unknown, lifetimeDays } = speculation;
  const blueprint = await loadBlueprint(speculation.blueprintId);
  const present = plan.deploymentId
    ? await deploymentById(db, plan.deploymentId)
    : await unsavedDraft(services, plan, speculation);
  const lifetime = lifetimeDays && { lifetimeDays, ...expiring(daysFromNow(lifetimeDays)) };
  const { spec, secrets } = splitSecrets(blueprint.fields, withoutPaths(values, Object.keys(unknown)));
  const row = { id, teamId, createdAt, createdBy, deploymentId: present.id, number: 0 };
  return {
    blueprint,
    account: await teamAccount(db, teamId, plan.accountId),
    deployment: { ...present, ...(!present.liveRevision && lifetime) },
    revision: {
      ...row,
      spec,
      specVersion: blueprint.specVersion,
      follows: present.appliedRevision,
      sealedSecrets: vault.seal(JSON.stringify(secrets), secretsOwner(id)),
    },
    run: {
      ...row,
      kind: "deploy",
      status: "planning",
      revision: 0,
      trigger: null,
      reason: null,
      refresh: false,
      keepStorage: false,
      snapshotId: null,
      until: null,
      onJobs: null,
      recovered: [],
      imports: [],
      plan: null,
      priceBefore: null,
      priceAfter: null,
      sizePricesBefore: null,
      sizePrices: null,
      priceScaledBack: null,
      standing: null,
      sealedBinding: null,
      failure: null,
      tookEffect: false,
      enginePid: null,
      logPruned: false,
      confirmedBy: null,
      confirmedAt: null,
      cancelRequestedAt: null,
      finishedAt: null,
    },
  };
}
