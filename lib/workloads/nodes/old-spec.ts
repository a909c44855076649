import { and, eq, inArray, or } from "drizzle-orm";
import { mapValues, memoize } from "es-toolkit";
import { loadBlueprint, migrated } from "@/lib/blueprints/registry";
import type { WorkerNode } from "@/lib/clouds/controls";
import type { Db } from "@/lib/platform/db/connection";
import { found } from "@/lib/platform/errors";
import { isObject, type Json, type JsonObject, objectOrEmpty } from "@/lib/platform/json";
import { runningSpec } from "@/lib/provisioning/store/revisions";
import { deployments, revisions, runs } from "@/lib/provisioning/tables";

type Node = Pick<WorkerNode, "startedAt" | "group" | "instanceType">;

/** Leaves out the rows that are about these instance types. */
function withoutTypes(value: Json | undefined, types: string[]): Json | undefined {
  const isKept = (row: Json): boolean => !types.includes(String(isObject(row) ? row.instanceType : row));
  if (Array.isArray(value)) return value.filter(isKept).map((row) => withoutTypes(row, types) ?? null);
  return isObject(value) ? mapValues(value, (member) => withoutTypes(member, types)) : value;
}

/**
 * Returns the test of whether a node that started now would differ from this one. A node is what the spec said when
 * it started, for its own type and queue: the cloud reports too little of it to tell more.
 */
export async function specComparer(db: Db, deploymentId: string): Promise<(node: Node) => boolean> {
  const deployment = found((await db.select().from(deployments).where(eq(deployments.id, deploymentId)))[0]);
  const present = await runningSpec(db, deployment);
  if (!present) return () => false;
  const blueprint = await loadBlueprint(deployment.blueprintId);
  const applied = await db
    .select({ at: runs.confirmedAt, spec: revisions.spec, specVersion: revisions.specVersion })
    .from(runs)
    .innerJoin(
      revisions,
      and(eq(revisions.deploymentId, runs.deploymentId), eq(revisions.number, runs.revision)),
    )
    .where(
      and(
        eq(runs.deploymentId, deploymentId),
        inArray(runs.kind, ["deploy", "import"]),
        eq(runs.tookEffect, true),
        // A stopped run counts only where it made the first machines, because the live revision does the same.
        or(eq(runs.status, "succeeded"), eq(runs.revision, deployment.liveRevision ?? 0)),
      ),
    )
    .orderBy(runs.number);

  const differs = memoize((key: string): boolean => {
    const [index, instanceType, queue]: [number, string | null, string | null] = JSON.parse(key);
    const { spec } = migrated(blueprint, found(applied[index]));
    const types = [spec, present].flatMap((one) => blueprint.limits(one).instanceTypes);
    const others = instanceType ? types.filter((type) => type !== instanceType) : [];
    const [before, after]: JsonObject[] = [spec, present].map((one) =>
      objectOrEmpty(withoutTypes(one, others)),
    );
    const otherQueues = blueprint
      .queues(present)
      .flatMap(({ name }, at) => (name === queue ? [] : `queues.${at}.`));
    return blueprint
      .edits(found(before), found(after))
      .some(
        ({ path, change }) => change === "newNodes" && !otherQueues.some((prefix) => path.startsWith(prefix)),
      );
  });
  return ({ startedAt, instanceType, group }) => {
    const index = applied.findLastIndex(({ at }) => Number(at) <= +new Date(startedAt));
    return applied.length > 0 && differs(JSON.stringify([Math.max(0, index), instanceType, group]));
  };
}
