import { addHours, differenceInHours } from "date-fns";
import { eq } from "drizzle-orm";
import { asSystem, type Services } from "@/lib/identity/core/context";
import { clearanceOf } from "../approvals/clearance";
import { isDeployed } from "../core/deployment-status";
import { expiring } from "../core/expiry-times";
import { startRun } from "../runs/start-run";
import { notifyAbout } from "../store/notify";
import { lockOpenRun } from "../store/runs";
import { deployments } from "../tables";
import { forEachDue } from "./timer";

const RETRY_HOURS = 1;
const REMIND_HOURS = 24;

/** Warns ahead of an expiry, then destroys all but the storage, and tries again until that has worked. */
export function runExpiries(services: Services): Promise<void> {
  return forEachDue(services, "expiry", async (services, deployment, now) => {
    const { id: deploymentId, teamId, expiresAt, status, appliedRevision, ownerId } = deployment;
    const setDue = (expiryDueAt: Date | null): Promise<unknown> =>
      services.db.update(deployments).set({ expiryDueAt }).where(eq(deployments.id, deploymentId));
    if (!expiresAt || !appliedRevision || !isDeployed(status)) return void (await setDue(null));
    if (expiresAt > now) {
      await setDue(expiring(expiresAt, now).expiryDueAt);
      if (deployment.protected) return;
      return notifyAbout(services, deploymentId, {
        kind: "expiresSoon",
        params: { hours: differenceInHours(expiresAt, now, { roundingMethod: "ceil" }) },
      });
    }
    await setDue(addHours(now, deployment.protected ? REMIND_HOURS : RETRY_HOURS));
    if (deployment.protected) return notifyAbout(services, deploymentId, { kind: "expiryBlocked" });
    // A plan that still waits for the same reason has been announced already.
    const open = await lockOpenRun(services.db, deploymentId);
    if (
      open?.trigger === "expiry" &&
      (await clearanceOf(services, open, deployment, "timer")).blockers.length > 0
    )
      return;
    await startRun(asSystem(services, teamId, ownerId), {
      deploymentId,
      kind: "destroy",
      revision: appliedRevision,
      keepStorage: true,
      trigger: "expiry",
    });
  });
}
