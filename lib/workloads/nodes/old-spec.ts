import { and, eq, inArray, or } from "drizzle-orm";
import { groupBy, mapValues, memoize, without } from "es-toolkit";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import { loadBlueprint } from "@/lib/blueprints/registry";
import type { WorkerNode } from "@/lib/clouds/controls";
import type { Db } from "@/lib/platform/db/connection";
import { found } from "@/lib/platform/errors";
import { isObject, type Json, type JsonObject, objectOrEmpty } from "@/lib/platform/json";
import { revisionOf } from "@/lib/provisioning/store/revisions";
import { type Deployment, runs } from "@/lib/provisioning/tables";

type Node = Pick<WorkerNode, "startedAt" | "group" | "instanceType">;

/** Leaves out the rows that are about these instance types. */
function withoutTypes(value: Json | undefined, types: string[]): Json | undefined {
  const isKept = (row: Json): boolean => !types.includes(String(isObject(row) ? row.instanceType : row));
  if (Array.isArray(value)) return value.filter(isKept).map((row) => withoutTypes(row, types) ?? null);
  return isObject(value) ? mapValues(value, (member) => withoutTypes(member, types)) : value;
}

function wouldDiffer(blueprint: Blueprint, old: JsonObject, present: JsonObject, node: Node): boolean {
  const types = [old, present].flatMap((spec) => blueprint.limits(spec).instanceTypes);
  const others = node.instanceType ? without(types, node.instanceType) : [];
  const ownPart = (spec: JsonObject): JsonObject => objectOrEmpty(withoutTypes(spec, others));
  const otherQueues = blueprint
    .queues(present)
    .flatMap(({ name }, at) => (name === node.group ? [] : `queues.${at}.`));
  const isOwn = (path: string): boolean => !otherQueues.some((prefix) => path.startsWith(prefix));
  const edits = blueprint.edits(ownPart(old), ownPart(present));
  return edits.some(({ path, change }) => change === "newNodes" && isOwn(path));
}

/**
 * Picks the nodes that would differ if they started now. The cloud reports too little about a node, so it is taken to
 * be what the spec said of its type and queue when it started.
 */
export async function nodesWithOldSpec(db: Db, deployment: Deployment, nodes: Node[]): Promise<Set<Node>> {
  const { id: deploymentId, liveRevision } = deployment;
  const outdated = new Set<Node>();
  if (!liveRevision || nodes.length === 0) return outdated;
  const blueprint = await loadBlueprint(deployment.blueprintId);
  const applied = await db
    .select({ at: runs.confirmedAt, revision: runs.revision })
    .from(runs)
    .where(
      and(
        eq(runs.deploymentId, deploymentId),
        inArray(runs.kind, ["deploy", "import"]),
        eq(runs.tookEffect, true),
        // A stopped run counts only where it made the first machines, because the live revision does the same.
        or(eq(runs.status, "succeeded"), eq(runs.revision, liveRevision)),
      ),
    )
    .orderBy(runs.number);

  const specOf = memoize(async (number: number) => (await revisionOf(db, deploymentId, number)).spec);
  const revisionAt = ({ startedAt }: Node): number =>
    (applied.findLast(({ at }) => Number(at) <= +new Date(startedAt)) ?? applied[0])?.revision ??
    liveRevision;
  const older = nodes.filter((node) => revisionAt(node) !== liveRevision);
  const groups = groupBy(older, (node) => `${revisionAt(node)} ${node.instanceType} ${node.group}`);
  for (const alike of Object.values(groups)) {
    const sample = found(alike[0]);
    if (wouldDiffer(blueprint, await specOf(revisionAt(sample)), await specOf(liveRevision), sample))
      for (const node of alike) outdated.add(node);
  }
  return outdated;
}
