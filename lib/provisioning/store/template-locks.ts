import { and, desc, eq, inArray } from "drizzle-orm";
import { cloneDeep, isEqual, omit, pick } from "es-toolkit";
import { get, set } from "es-toolkit/compat";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import { members } from "@/lib/identity/tables";
import type { Db } from "@/lib/platform/db/connection";
import { invalid } from "@/lib/platform/errors";
import type { Json, JsonObject } from "@/lib/platform/json";
import { sizeKey } from "@/lib/provisioning/core/weekly";
import { limitIssue } from "../core/field-limits";
import { type Deployment, revisions, type StoredLock, type Template } from "../tables";
import { appliedRevisions, revisionOf } from "./revisions";

export interface TemplateLock extends StoredLock {
  accountId: string;
  region: string;
  spec: JsonObject;
  /** For a deployment, the spec as the template or an admin last set it. No size may grow beyond it. */
  granted?: JsonObject;
}

/** A deployment's locked fields stay as they are, which is as the template or an admin set them. */
export async function lockOn(db: Db, deployment: Deployment): Promise<TemplateLock | null> {
  const { id, teamId, lock, accountId, region, appliedRevision } = deployment;
  if (!lock) return null;
  const applied = await appliedRevisions(db, deployment);
  const [byAdmin] = await db
    .select({ number: revisions.number })
    .from(revisions)
    .innerJoin(
      members,
      and(eq(members.userId, revisions.createdBy), eq(members.teamId, teamId), eq(members.role, "admin")),
    )
    .where(and(eq(revisions.deploymentId, id), inArray(revisions.number, applied)))
    .orderBy(desc(revisions.number))
    .limit(1);
  const granted = await revisionOf(
    db,
    id,
    byAdmin?.number ?? (applied.length > 0 ? Math.min(...applied) : 1),
  );
  return {
    ...lock,
    accountId,
    region,
    spec: (await revisionOf(db, id, appliedRevision)).spec,
    granted: granted.spec,
  };
}

/** The locked spec, with each size that is asked for and no larger than it was granted. */
function resized(blueprint: Blueprint, { spec, granted }: TemplateLock, asked: JsonObject): JsonObject {
  if (!granted) return spec;
  const most = new Map(
    blueprint.scalable(granted).map((size) => [sizeKey(size), Number(get(granted, size.path))]),
  );
  const { values } = blueprint.read({ ...spec, ...asked }, spec);
  const next = cloneDeep(spec);
  for (const size of blueprint.scalable(spec)) {
    const wanted = Number(get(values, size.path));
    if (wanted <= Math.max(most.get(sizeKey(size)) || 0, Number(get(spec, size.path))))
      set(next, size.path, wanted);
  }
  return next;
}

export function lockOf({ name, accountId, region, spec, openFields, limits }: Template): TemplateLock | null {
  return openFields && { template: name, accountId, region, spec, open: openFields, limits };
}

/** Fills in what is locked, so that a request need give only the open fields. Another value for a locked one is refused. */
export function withinLock(
  blueprint: Blueprint,
  lock: TemplateLock,
  asked: Pick<TemplateLock, "accountId" | "region" | "spec">,
): JsonObject {
  const spec = cloneDeep({
    ...omit(resized(blueprint, lock, asked.spec), lock.open),
    ...pick(asked.spec, lock.open),
  });
  const given = blueprint.read({ ...spec, ...asked.spec }, spec).values;
  for (const limit of lock.limits ?? []) {
    const value: Json | undefined = get(given, limit.path) ?? get({ ...spec, ...asked.spec }, limit.path);
    // What an admin has set stays, also outside the bounds.
    const issue = !isEqual(value, get(lock.spec, limit.path)) && limitIssue(limit, value);
    if (issue) throw invalid([issue]);
    set(spec, limit.path, value);
  }
  const allowed = blueprint.read(spec, spec).values;
  const paths = [
    ...(["accountId", "region"] as const).filter((name) => asked[name] !== lock[name]),
    ...Object.keys(asked.spec).filter(
      (name) => !lock.open.includes(name) && !isEqual(allowed[name], given[name]),
    ),
  ];
  if (paths.length > 0)
    throw invalid(paths.map((path) => ({ path, code: "lockedByTemplate", params: { name: lock.template } })));
  return spec;
}
