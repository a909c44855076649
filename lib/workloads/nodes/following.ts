import { and, eq } from "drizzle-orm";
import { pick, uniq } from "es-toolkit";
import * as z from "zod";
import { advisableOf, isFollowable } from "@/lib/blueprints/advised-spec";
import { accessTo } from "@/lib/identity/accounts/access";
import { Id, operation } from "@/lib/identity/core/operation";
import { AppError } from "@/lib/platform/errors";
import { TypedText, typedNumber } from "@/lib/platform/input";
import { foldText, splitList } from "@/lib/platform/typing";
import { toDeployment } from "@/lib/provisioning/access/relations";
import type { Following, FollowingBounds } from "@/lib/provisioning/core/following";
import { type RunSummary, runsWhere } from "@/lib/provisioning/runs/get-run";
import { lockDeployment, updateDeployment } from "@/lib/provisioning/store/deployments";
import { recordChange } from "@/lib/provisioning/store/notify";
import { lockOpenRun, stopRun } from "@/lib/provisioning/store/runs";
import { runs } from "@/lib/provisioning/tables";
import { type Balance, balanceOf } from "../following/balance";
import { openFollower } from "../following/bounds";
import { readyWorkload } from "../store/open-workload";
import { DrainOptions } from "../tasks/drain-options";
import { changeNodes, Consent, type NodeOutcome } from "./node-requests";

const MOVES_SHOWN = 5;

const Names = z
  .union([
    z
      .string()
      .max(1000)
      .transform((typed) => splitList(foldText(typed).replace(/\s+/g, ","))),
    z.array(TypedText),
  ])
  .pipe(z.array(z.string().max(128)).max(10))
  .transform((names) => uniq(names))
  .prefault([]);

export const startFollowing = operation({
  route: "PUT /deployments/{deploymentId}/following",
  summary: "Let the advisor move a pool or group by itself, within bounds",
  permission: "deploy",
  relation: toDeployment("own"),
  input: z.object({
    deploymentId: z.string(),
    tolerance: typedNumber(z.number().min(0.01).max(50))
      .default(1)
      .describe("The percentage of node-hours that may be missing"),
    instanceTypes: Names.describe("By default, the spec's"),
    zones: Names.describe("By default, the spec's"),
    maxMonthly: typedNumber(z.number().positive().max(1e12))
      .optional()
      .describe("A month's price at full scale. By default, that of all nodes on demand"),
    ...DrainOptions.shape,
    ...Consent.shape,
  }),
  async run(ctx, { deploymentId, typedName, requestApproval, ...request }): Promise<NodeOutcome> {
    return changeNodes(ctx, deploymentId, { ...request, kind: "follow" }, { typedName, requestApproval });
  },
});

/** The spec stays as the last move left it. */
export const stopFollowing = operation({
  route: "DELETE /deployments/{deploymentId}/following",
  summary: "Stop the advisor's moves",
  permission: "deploy",
  relation: toDeployment("edit"),
  input: Id,
  atomic: true,
  async run(ctx, deploymentId): Promise<void> {
    const deployment = await lockDeployment(ctx, deploymentId);
    if (!deployment.following) return;
    const open = await lockOpenRun(ctx.db, deployment.id);
    if (open?.trigger === "advisor" && open.status !== "applying") await stopRun(ctx, open);
    await updateDeployment(ctx.db, deployment.id, { following: null });
    await recordChange(ctx, deployment, "deployment.unfollow");
  },
});

export interface FollowingView {
  /** This is null while the deployment does not follow the advisor. */
  following:
    (FollowingBounds & Pick<Following, "consent" | "since" | "decidedAt" | "problem"> & Balance) | null;
  /** The spec has these types and zones now, and could have any of the `reachable` zones. */
  instanceTypes: string[];
  zones: string[];
  reachable: string[];
  moves: RunSummary[];
}

export const getFollowing = operation({
  route: "GET /deployments/{deploymentId}/following",
  summary: "Get the advisor's bounds, balance and last moves",
  permission: "read",
  input: Id,
  async run(ctx, deploymentId): Promise<FollowingView> {
    const workload = await readyWorkload(ctx, deploymentId);
    const {
      deployment: { id, following },
      blueprint,
      account,
      revision,
    } = workload;
    if (!isFollowable(blueprint)) throw new AppError("notSupported");
    const { present, catalog } = await openFollower(ctx, workload);
    const now = await ctx.clouds.now(accessTo(ctx.vault, account));
    return {
      following: following && {
        ...pick(following, [
          "tolerance",
          "instanceTypes",
          "zones",
          "limit",
          "consent",
          "since",
          "decidedAt",
          "problem",
        ]),
        ...(await balanceOf(ctx.db, id, following, now)),
      },
      ...pick(present, ["instanceTypes", "zones"]),
      reachable: (await advisableOf(blueprint).zonesOf(revision.spec, catalog)) ?? [],
      moves: await runsWhere(ctx, and(eq(runs.deploymentId, id), eq(runs.trigger, "advisor")), MOVES_SHOWN),
    };
  },
});
