import { omit, pick } from "es-toolkit";
import * as z from "zod";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import { priceOf } from "@/lib/blueprints/quote-price";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { Region } from "@/lib/clouds/region";
import type { Catalog } from "@/lib/clouds/types";
import { permittedAccount } from "@/lib/identity/accounts/access";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import type { Context } from "@/lib/identity/core/context";
import { canOverrideRules, isAtLeast } from "@/lib/identity/core/roles";
import type { Share } from "@/lib/identity/core/spending";
import type { Account } from "@/lib/identity/tables";
import { AppError, invalid } from "@/lib/platform/errors";
import { JsonObjectInput, LifetimeDays } from "@/lib/platform/input";
import { rootOf } from "@/lib/platform/issues";
import { type JsonObject, leaves } from "@/lib/platform/json";
import type { Reading } from "@/lib/spec/read";
import { hasRelation, requireRelation } from "../access/relations";
import { daysFromNow, expiring } from "../core/expiry-times";
import type { Priced, Setup } from "../core/setup";
import { changedSizes, withSizes } from "../core/sizes";
import type { Verdict } from "../core/verdict";
import { judge } from "../gate/judge";
import { firstShares, sharesOf } from "../store/allocations";
import { deploymentsManaging } from "../store/claims";
import { teamDeployment } from "../store/deployments";
import { BY_HAND, pendingAfter } from "../store/former-sizes";
import { runningSpec, withOrigin } from "../store/revisions";
import { quoteSizes } from "../store/size-prices";
import { lockOnProposal, withinLock } from "../store/template-locks";
import type { Deployment } from "../tables";
import { type AccountCheck, checkAgainstAccount } from "./account-checks";

/** A proposal is what a wizard holds: a spec, and where it is to go. */
export const Proposal = z.object({
  blueprintId: z.string(),
  accountId: z.string(),
  region: Region,
  spec: JsonObjectInput,
  /** This is given when an existing deployment is edited. */
  deploymentId: z.string().optional(),
  templateId: z.string().optional(),
  costCentreId: z
    .string()
    .optional()
    .describe("For a new deployment. A member has only their own to choose from"),
  /** This counts only while nothing runs. If it is left out the expiry stays, and null takes it away. */
  expiresInDays: LifetimeDays.nullish(),
});

type Proposed = z.infer<typeof Proposal>;

type Terms = Pick<Deployment, "expiresAt" | "expiryDueAt" | "lifetimeDays" | "lock">;

/** A new deployment is judged with these values, because it has no row yet. */
const UNSET = {
  protected: false,
  exemption: null,
  schedule: null,
  scaleBack: null,
  scaleBackDueAt: null,
  budgetHold: null,
};

export interface OpenedProposal {
  blueprint: Blueprint;
  account: Account;
  catalog: Catalog;
  spec: JsonObject;
  /** This is the spec of the machines that run now, if any do. */
  running?: JsonObject;
  /** The deployment's row is to hold these values. */
  terms: Terms;
  check(reading: Reading): Promise<AccountCheck>;
  shares: Share[];
  /** Says what the gate would decide, before there is a plan. */
  guard(next: Priced, until?: Date): Promise<Verdict>;
}

/** A running deployment keeps its expiry, because `setExpiry` changes that under its own rules. */
function expiryOf(deployment: Deployment | undefined, asked: number | null | undefined): Omit<Terms, "lock"> {
  if (deployment && (deployment.liveRevision || (deployment.status === "incomplete" && !asked)))
    return pick(deployment, ["expiresAt", "expiryDueAt", "lifetimeDays"]);
  const lifetimeDays = asked === undefined ? (deployment?.lifetimeDays ?? null) : asked;
  return { lifetimeDays, ...expiring(lifetimeDays ? daysFromNow(lifetimeDays) : null) };
}

/** `known` spares a query where the caller has read the deployment already. */
export async function openProposal(
  ctx: Context,
  proposal: Proposed,
  known?: Deployment,
): Promise<OpenedProposal> {
  const { db, actor } = ctx;
  const { deploymentId, region, expiresInDays } = proposal;
  const deployment = known ?? (deploymentId ? await teamDeployment(ctx, deploymentId) : undefined);
  const blueprint = await loadBlueprint(deployment?.blueprintId ?? proposal.blueprintId);
  const account = await permittedAccount(ctx, proposal.accountId);
  if (account.cloud !== blueprint.cloud) throw new AppError("wrongCloud");
  const catalog = catalogFor(ctx, account, region);
  const running = deployment && (await runningSpec(db, deployment));
  const lock = await lockOnProposal(ctx, deployment, proposal);
  const terms = {
    lock: lock && { template: lock.template, open: lock.open, limits: lock.limits },
    ...expiryOf(deployment, expiresInDays),
  };
  const shares = deployment
    ? await sharesOf(db, actor.teamId, deployment.id)
    : await firstShares(ctx, proposal.costCentreId);

  async function guard(next: Priced, until?: Date): Promise<Verdict> {
    const present = { ...UNSET, ownerId: actor.userId, ...deployment, region, ...terms };
    const scaling = { ...BY_HAND, until: until ?? null };
    const planned = {
      ...present,
      ...pendingAfter(scaling, present, changedSizes(blueprint, running, next.spec)),
    };
    const priced = async (spec: JsonObject): Promise<Priced> => ({
      spec,
      price: await priceOf(blueprint, spec, catalog),
    });
    const setupOf = async (one: Priced, terms: Setup["terms"]): Promise<Setup> => ({
      ...one,
      terms,
      sizePrices: await quoteSizes(blueprint, one.spec, terms, catalog),
    });
    return judge(ctx, {
      ...{ blueprint, account, shares, role: actor.role, deployment: present },
      before: running && (await setupOf(await priced(running), present)),
      after: await setupOf(next, planned),
      scaledBack: until && (await priced(withSizes(blueprint, next.spec, planned.scaleBack?.sizes ?? {}))),
    });
  }

  const isLocked = lock && !(deployment && canOverrideRules(actor));
  const spec = withOrigin(isLocked ? withinLock(blueprint, lock, proposal) : proposal.spec, deployment);
  const check: OpenedProposal["check"] = (reading) =>
    checkAgainstAccount(blueprint, reading, { catalog, owned: deployment?.resources ?? [], running });
  return { blueprint, account, catalog, spec, running, terms, shares, check, guard };
}

/** Requires Edit if the proposal edits a deployment. */
export async function toProposal(ctx: Context, { deploymentId }: Proposed): Promise<void> {
  if (deploymentId) await requireRelation(ctx, await teamDeployment(ctx, deploymentId), "edit");
}

/**
 * Also requires Edit on each deployment that the spec builds on, because a pool gives access to its cluster and a mount
 * to its file system. Only operators may build on what no deployment manages. A locked template's values are allowed.
 */
export async function toProposalAndFoundations(ctx: Context, proposed: Proposed): Promise<void> {
  const { db, actor } = ctx;
  if (isAtLeast(actor.role, "operator")) return;

  const { deploymentId } = proposed;
  const deployment = deploymentId ? await teamDeployment(ctx, deploymentId) : undefined;
  if (deployment) await requireRelation(ctx, deployment, "edit");
  const blueprint = await loadBlueprint(deployment?.blueprintId ?? proposed.blueprintId);
  const running = deployment && (await runningSpec(db, deployment));
  const lock = await lockOnProposal(ctx, deployment, proposed);
  const { filled, values } = blueprint.read(
    lock ? { ...omit(lock.spec, lock.open), ...pick(proposed.spec, lock.open) } : proposed.spec,
    running,
  );
  const known = leaves(running).map(([, value]) => value);
  const chosen = leaves(lock ? pick(values, lock.open) : values).filter(
    ([, value]) => !known.includes(value),
  );
  const ids = chosen.map(([, value]) => String(value));
  const managers = await deploymentsManaging(db, actor.teamId, ids);

  for (const [path, value] of chosen) {
    const manager = managers.find(({ resources }) => resources.some(({ id }) => id === value));
    if (manager && !(await hasRelation(ctx, manager, "edit")))
      throw invalid([{ path: rootOf(path), code: "notShared", params: { name: manager.name } }]);
    if (!manager && filled.some((one) => one.value === value && one.field.givesAccess))
      throw invalid([{ path: rootOf(path), code: "notManaged" }]);
  }
}
