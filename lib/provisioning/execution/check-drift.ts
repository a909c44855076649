import { and, eq } from "drizzle-orm";
import { cloneDeep, isEqual, mapValues, memoize, omit, uniqWith } from "es-toolkit";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import { OWNER_TAG } from "@/lib/blueprints/tags";
import type { Program } from "@/lib/engine/program";
import { type Drifted, interrupted } from "@/lib/engine/types";
import { asSystem, inTransaction, type WorkerServices } from "@/lib/identity/core/context";
import { messageOf } from "@/lib/platform/errors";
import { isError, rootOf } from "@/lib/platform/issues";
import { isObject, type Json, type JsonObject, objectOrEmpty, objectsIn } from "@/lib/platform/json";
import { fromProvider } from "@/lib/spec/wire";
import { isAwaited, isCheckable } from "../drift/queue";
import { lockDeployment } from "../store/deployments";
import { fullProgramOf, loadDeployment } from "../store/loaded-deployment";
import { notifyAbout } from "../store/notify";
import { lastRun } from "../store/runs";
import { deployments, type DriftedResource, drifts, runs } from "../tables";
import { callEngine } from "./call-engine";
import { openStackOf, RunRefused } from "./open-stack";

function withoutOwnerTag(value: Json | undefined): Json | undefined {
  if (Array.isArray(value)) return value.filter((row) => objectOrEmpty(row).key !== OWNER_TAG);
  return isObject(value) ? omit(value, [OWNER_TAG]) : value;
}

/** Puts the cloud's value into each field whose input has drifted. It gives nothing if no field changes. */
function acceptedSpec(
  blueprint: Blueprint,
  spec: JsonObject,
  program: Program,
  drifted: Drifted[],
): JsonObject | undefined {
  const accepted = cloneDeep(spec);
  for (const { name, type, changes, properties } of drifted) {
    const coverage = blueprint.coverage.find((one) => one.type === type);
    if (!coverage && type !== blueprint.mainType) continue;
    // A resource stands for the whole spec, or for one row of a list.
    const listName = coverage?.renamed?.[""];
    const control = listName ? blueprint.fields[listName]?.control : undefined;
    const alike = program.resources.filter((one) => one.type === type);
    const row = alike.findIndex((one) => one.name === name);
    const inCloud = (input: string): Json[] =>
      alike.map(
        (one) => (drifted.find((other) => other.name === one.name)?.properties ?? one.inputs)[input] ?? null,
      );
    const fields =
      control?.kind === "list" && control.item.control.kind === "group"
        ? control.item.control.fields
        : blueprint.fields;
    const target = listName ? objectsIn(accepted[listName])[row] : accepted;
    const actual = fromProvider(fields, mapValues(properties, withoutOwnerTag));
    for (const input of changes.map(({ path }) => rootOf(path))) {
      const perResource = coverage?.perResource?.[input];
      // One field cannot hold what only some of its resources have.
      const agree = listName || uniqWith(inCloud(input), isEqual).length === 1;
      if (perResource) accepted[perResource] = inCloud(input);
      else if (target && agree && fields[input] && fields[input].control.kind !== "secret")
        target[input] = actual[input];
    }
  }
  // The cloud has these values already, so they are not an edit that it could refuse.
  const { values, issues } = blueprint.read(accepted, accepted);
  return issues.some(isError) || isEqual(values, spec) ? undefined : values;
}

const MAX_CHECK_MS = 15 * 60_000;

async function compareWithCloud(services: WorkerServices, deploymentId: string): Promise<void> {
  const { db, vault } = services;
  const own = eq(drifts.deploymentId, deploymentId);
  const [deployment] = await db
    .select()
    .from(deployments)
    .where(and(eq(deployments.id, deploymentId), isCheckable));
  if (!deployment || !(await db.$count(drifts, and(own, isAwaited)))) return;
  const startedAt = new Date();
  const loaded = await loadDeployment(db, deployment, deployment.appliedRevision);
  const program = fullProgramOf(vault, loaded);
  const leaseEnd = memoize(() => Date.now() + MAX_CHECK_MS);
  const { drifted, failure } = await openStackOf(services, deployment)
    .then(() => callEngine(services, loaded, { goal: { kind: "drift", program } }, { leaseEnd }))
    .catch((error) => interrupted(messageOf(error), error instanceof RunRefused ? error.reason : "unknown"));

  await inTransaction(asSystem(services, deployment.teamId, deployment.ownerId), async (ctx) => {
    const { db } = ctx;
    await lockDeployment(ctx, deploymentId);
    const [earlier] = await db.select().from(drifts).where(own);
    // An apply ends by removing the row or asking anew, and a check that overlapped one saw the apply's changes.
    const applying = await lastRun(db, deploymentId, eq(runs.status, "applying"));
    if (!earlier || earlier.askedAt > startedAt || applying) return;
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

/** The check works on a copy of the state, so it holds no lock and stands in nobody's way. */
export async function checkDrift(services: WorkerServices, deploymentId: string): Promise<void> {
  await services.leases.hold("drift", deploymentId, () => compareWithCloud(services, deploymentId));
}
