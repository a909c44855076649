import { pick } from "es-toolkit";
import * as z from "zod";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import { priceOf } from "@/lib/blueprints/price";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { Region } from "@/lib/clouds/region";
import type { Catalog } from "@/lib/clouds/types";
import { teamAccount } from "@/lib/identity/accounts/access";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import type { Context } from "@/lib/identity/core/context";
import { canOverrideRules } from "@/lib/identity/core/roles";
import type { Share } from "@/lib/identity/core/spending";
import { AppError } from "@/lib/platform/errors";
import { JsonObjectInput, LifetimeDays } from "@/lib/platform/input";
import type { JsonObject } from "@/lib/platform/json";
import type { Reading } from "@/lib/spec/read";
import { daysFromNow, expiring } from "../core/expiry-times";
import type { Priced, Setup } from "../core/setup";
import { changedSizes, withSizes } from "../core/sizes";
import { judge, type Verdict } from "../gate/judge";
import { firstShares, sharesOf } from "../store/allocations";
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

export async function openProposal(
  ctx: Context,
  proposal: z.infer<typeof Proposal>,
): Promise<OpenedProposal> {
  const { db, actor } = ctx;
  const { deploymentId, region, expiresInDays } = proposal;
  const deployment = deploymentId ? await teamDeployment(ctx, deploymentId) : undefined;
  const blueprint = await loadBlueprint(deployment?.blueprintId ?? proposal.blueprintId);
  const account = await teamAccount(db, actor.teamId, proposal.accountId);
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
  return { blueprint, catalog, spec, running, terms, shares, check, guard };
}
