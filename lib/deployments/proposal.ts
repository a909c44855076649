import * as z from "zod";
import { teamAccount } from "@/lib/accounts/access";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { catalogFor } from "@/lib/catalog/catalog";
import { Region } from "@/lib/clouds/region";
import type { Catalog } from "@/lib/clouds/types";
import type { Context } from "@/lib/context";
import type { Deployment } from "@/lib/db/schema";
import { AppError } from "@/lib/errors";
import { JsonObjectInput } from "@/lib/input";
import type { JsonObject } from "@/lib/json";
import type { Reading } from "@/lib/spec/read";
import { authorize } from "@/lib/teams/roles";
import { checkAgainstAccount, type AccountVerdict } from "./account-checks";
import { runningSpec, withOrigin } from "./revisions";
import { teamDeployment } from "./store";

/** What a wizard holds: a spec, and where it is to go. */
export const Proposal = z.object({
  blueprintId: z.string(),
  accountId: z.string(),
  region: Region,
  spec: JsonObjectInput,
  /** Given when an existing deployment is edited. */
  deploymentId: z.string().optional(),
});

export interface OpenedProposal {
  blueprint: Blueprint;
  catalog: Catalog;
  deployment?: Deployment;
  spec: JsonObject;
  check(reading: Reading): Promise<AccountVerdict>;
}

export async function openProposal(
  ctx: Context,
  proposal: z.infer<typeof Proposal>,
): Promise<OpenedProposal> {
  authorize(ctx.actor, "deploy");
  const { db, actor } = ctx;
  const deployment = proposal.deploymentId
    ? await teamDeployment(db, actor.teamId, proposal.deploymentId)
    : undefined;
  const blueprint = await loadBlueprint(deployment?.blueprintId ?? proposal.blueprintId);
  const account = await teamAccount(db, actor.teamId, proposal.accountId);
  if (account.cloud !== blueprint.cloud) throw new AppError("wrongCloud");
  const catalog = catalogFor(ctx, account, proposal.region);
  const running = deployment && (await runningSpec(db, deployment));
  return {
    blueprint,
    catalog,
    deployment,
    spec: withOrigin(proposal.spec, deployment),
    check: (reading) =>
      checkAgainstAccount(blueprint, reading, { catalog, owned: deployment?.resources ?? [], running }),
  };
}
