import { addHours } from "date-fns";
import * as z from "zod";
import { teamAccount } from "@/lib/accounts/access";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import { priceOf } from "@/lib/blueprints/price";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { catalogFor } from "@/lib/catalog/catalog";
import { Region } from "@/lib/clouds/region";
import type { Catalog } from "@/lib/clouds/types";
import type { Context } from "@/lib/context";
import type { Deployment } from "@/lib/db/schema";
import { AppError } from "@/lib/errors";
import type { Finding } from "@/lib/guardrails/findings";
import { judge, type Priced } from "@/lib/guardrails/judge";
import { JsonObjectInput, LifetimeDays } from "@/lib/input";
import type { JsonObject } from "@/lib/json";
import type { Reading } from "@/lib/spec/read";
import { authorize, governs } from "@/lib/teams/roles";
import { lockOf, lockOn, withinLock } from "@/lib/templates/locks";
import { teamTemplate } from "@/lib/templates/store";
import { type AccountVerdict, checkAgainstAccount } from "./account-checks";
import { runningSpec, withOrigin } from "./revisions";
import { mayHaveResources } from "./status";
import { teamDeployment } from "./store";

/** What a wizard holds: a spec, and where it is to go. */
export const Proposal = z.object({
  blueprintId: z.string(),
  accountId: z.string(),
  region: Region,
  spec: JsonObjectInput,
  /** Given when an existing deployment is edited. */
  deploymentId: z.string().optional(),
  templateId: z.string().optional(),
  /** Counts only while nothing runs. The expiry of a running deployment is changed on its own. */
  expiresInDays: LifetimeDays.optional(),
});

export interface OpenedProposal {
  blueprint: Blueprint;
  catalog: Catalog;
  deployment?: Deployment;
  spec: JsonObject;
  /** The spec of the machines that run now, if any do. */
  running?: JsonObject;
  /** What the deployment's row is to hold. */
  terms: Pick<Deployment, "expiresAt" | "lock">;
  check(reading: Reading): Promise<AccountVerdict>;
  guard(next: Priced): Promise<Finding[]>;
}

export async function openProposal(
  ctx: Context,
  proposal: z.infer<typeof Proposal>,
): Promise<OpenedProposal> {
  authorize(ctx.actor, "deploy");
  const { db, actor } = ctx;
  const { deploymentId, templateId, region, expiresInDays } = proposal;
  const deployment = deploymentId ? await teamDeployment(db, actor.teamId, deploymentId) : undefined;
  const blueprintId = deployment?.blueprintId ?? proposal.blueprintId;
  const blueprint = await loadBlueprint(blueprintId);
  const account = await teamAccount(db, actor.teamId, proposal.accountId);
  if (account.cloud !== blueprint.cloud) throw new AppError("wrongCloud");
  const catalog = catalogFor(ctx, account, region);
  const running = deployment && (await runningSpec(db, deployment));
  const lock = deployment
    ? await lockOn(db, deployment)
    : templateId
      ? lockOf(await teamTemplate(ctx, templateId, blueprintId))
      : null;
  const asked = expiresInDays ? addHours(new Date(), expiresInDays * 24) : undefined;
  const kept = deployment && mayHaveResources(deployment.status) ? deployment.expiresAt : null;
  const terms = {
    lock: lock && { template: lock.template, open: lock.open },
    expiresAt: running ? kept : (asked ?? kept),
  };
  return {
    blueprint,
    catalog,
    deployment,
    running,
    terms,
    spec: withOrigin(
      lock && !(deployment && governs(actor)) ? withinLock(blueprint, lock, proposal) : proposal.spec,
      deployment,
    ),
    check: (reading) =>
      checkAgainstAccount(blueprint, reading, { catalog, owned: deployment?.resources ?? [], running }),
    guard: async (next) =>
      (
        await judge(db, {
          blueprint,
          account,
          next,
          deployment: { id: deployment?.id, region, ...terms },
          running: running && { spec: running, price: await priceOf(blueprint, running, catalog) },
        })
      ).findings,
  };
}
