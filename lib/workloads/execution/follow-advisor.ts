import { addHours } from "date-fns";
import { eq, isNotNull, isNull } from "drizzle-orm";
import { accessTo } from "@/lib/identity/accounts/access";
import { type Services } from "@/lib/identity/core/context";
import { DECISION_HOURS } from "@/lib/monitoring/advisor/replay";
import { fleets } from "@/lib/monitoring/tables";
import type { Db } from "@/lib/platform/db/connection";
import { rowsWhere, rowWhere } from "@/lib/platform/db/rows";
import { AppError, ifRefused } from "@/lib/platform/errors";
import { hasRelation } from "@/lib/provisioning/access/relations";
import type { Following } from "@/lib/provisioning/core/following";
import { updateFollowing } from "@/lib/provisioning/store/following";
import { notifyAbout } from "@/lib/provisioning/store/notify";
import { lockOpenRun } from "@/lib/provisioning/store/runs";
import { type Deployment, deployments } from "@/lib/provisioning/tables";
import { openFollower } from "../following/bounds";
import { type OpenWorkload, openWorkload } from "../store/open-workload";
import { hasOpenTask } from "../tasks/tasks";
import { decide, rollSurplus } from "./advisor-moves";
import { onBehalfOf } from "./standing-approval";

/** Something else is changing the deployment, so the advisor comes back after the next collection. */
const BUSY = ["runInProgress", "taskInProgress", "editConflict"];

async function decideOrRoll(
  services: Services,
  workload: OpenWorkload,
  following: Following,
  now: Date,
): Promise<void> {
  const { db } = services;
  const { deployment } = workload;
  const ctx = await onBehalfOf(services, deployment.teamId, following.setBy);
  if (!(await hasRelation(ctx, deployment, "own"))) throw new AppError("followerGone");
  const follower = await openFollower(services, workload);
  if (following.rollDue) {
    await rollSurplus(ctx, follower, following);
    return updateFollowing(db, deployment.id, {}, ["rollDue", "problem"]);
  }
  await decide(ctx, follower, following, now);
  await updateFollowing(db, deployment.id, { decidedAt: now.toISOString(), rollDue: true });
}

/** The advisor waits until nothing else is going on, and the nodes have been seen since the last apply. */
async function isAtRest(db: Db, { id, liveRevision }: Deployment): Promise<boolean> {
  const open = await lockOpenRun(db, id);
  const fleet = await rowWhere(db, fleets, eq(fleets.deploymentId, id));
  const busy = await hasOpenTask(db, id);
  return (
    !busy &&
    fleet?.revision === liveRevision &&
    (!open || (open.trigger === "advisor" && open.status === "planned"))
  );
}

async function follow(services: Services, deployment: Deployment, following: Following): Promise<void> {
  const { db, clouds, vault } = services;
  const workload = await openWorkload(services, deployment);
  if (!workload) return;
  const now = await clouds.now(accessTo(vault, workload.account));
  const isDue =
    following.rollDue || !following.decidedAt || addHours(following.decidedAt, DECISION_HOURS) <= now;
  if (!isDue || !(await isAtRest(db, deployment))) return;
  await decideOrRoll(services, workload, following, now).catch(
    ifRefused(async (problem) => {
      if (BUSY.includes(problem.code)) return;
      await updateFollowing(db, deployment.id, { problem, decidedAt: now.toISOString() }, ["rollDue"]);
      if (problem.code !== following.problem?.code)
        await notifyAbout(services, deployment.id, {
          kind: "advisorStuck",
          path: `/spot/advisor?deploymentId=${deployment.id}`,
        });
    }),
  );
}

/** This runs after each collection. A fleet gets a decision every six hours, and then the roll that it may need. */
export async function followAdvisorIn(services: Services, accountId: string): Promise<void> {
  const { accountId: account, status, following, removedAt } = deployments;
  for (const deployment of await rowsWhere(
    services.db,
    deployments,
    eq(account, accountId),
    eq(status, "ready"),
    isNotNull(following),
    isNull(removedAt),
  ))
    if (deployment.following)
      await follow(services, deployment, deployment.following).catch((err) =>
        services.log.error({ err, deploymentId: deployment.id }, "The advisor failed unexpectedly"),
      );
}
