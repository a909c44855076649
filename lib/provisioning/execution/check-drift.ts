import { and, eq, isNull } from "drizzle-orm";
import { isEqual, memoize, omit } from "es-toolkit";
import { interrupted } from "@/lib/engine/types";
import { asSystem, inTransaction, type WorkerServices } from "@/lib/identity/core/context";
import { messageOf } from "@/lib/platform/errors";
import { isAwaited } from "../drift/queue";
import { lockDeployment } from "../store/deployments";
import { fullProgramOf, loadDeployment } from "../store/loaded-deployment";
import { notifyAbout } from "../store/notify";
import { deployments, type DriftedResource, drifts, runs } from "../tables";
import { acceptedSpec } from "./accepted-spec";
import { callEngine } from "./call-engine";
import { openStackOf, RunRefused } from "./open-stack";

const LONGEST_CHECK_MS = 15 * 60_000;

async function compareWithCloud(services: WorkerServices, deploymentId: string): Promise<void> {
  const { db, vault } = services;
  const own = eq(drifts.deploymentId, deploymentId);
  const [deployment] = await db
    .select()
    .from(deployments)
    .where(
      and(eq(deployments.id, deploymentId), eq(deployments.status, "ready"), isNull(deployments.removedAt)),
    );
  if (!deployment || !(await db.$count(drifts, and(own, isAwaited)))) return;
  const startedAt = new Date();
  const loaded = await loadDeployment(db, deployment, deployment.appliedRevision);
  const program = fullProgramOf(vault, loaded);
  const { drifted, failure } = await openStackOf(services, deployment)
    .then(() =>
      callEngine(
        services,
        loaded,
        { goal: { kind: "drift", program } },
        { leaseEnd: memoize(() => Date.now() + LONGEST_CHECK_MS) },
      ),
    )
    .catch((error) => interrupted(messageOf(error), error instanceof RunRefused ? error.reason : "unknown"));

  await inTransaction(asSystem(services, deployment.teamId, deployment.ownerId), async (ctx) => {
    const { db } = ctx;
    await lockDeployment(ctx, deploymentId);
    const [earlier] = await db.select().from(drifts).where(own);
    // An apply ends by removing the row or asking anew. What was seen while one worked is its doing.
    if (
      !earlier ||
      earlier.askedAt > startedAt ||
      (await db.$count(runs, and(eq(runs.deploymentId, deploymentId), eq(runs.status, "applying"))))
    )
      return;
    const checkedAt = new Date();
    if (!drifted) return void (await db.update(drifts).set({ checkedAt, failure }).where(own));
    const resources: DriftedResource[] = JSON.parse(
      JSON.stringify(drifted.map((resource) => omit(resource, ["properties"]))),
    );
    const accepted = acceptedSpec(loaded.blueprint, loaded.revision.spec, program, drifted) ?? null;
    await db.update(drifts).set({ checkedAt, resources, accepted, failure: null }).where(own);
    if (resources.length > 0 && !isEqual(resources, earlier.resources)) {
      await notifyAbout(ctx, deploymentId, {
        kind: "drifted",
        params: { count: resources.length },
        path: `/deployments/${deploymentId}?tab=resources`,
      });
    }
  });
}

/** It works on a copy of the state, so it holds no lock and stands in nobody's way. */
export async function checkDrift(services: WorkerServices, deploymentId: string): Promise<void> {
  await services.leases.hold("drift", deploymentId, () => compareWithCloud(services, deploymentId));
}
