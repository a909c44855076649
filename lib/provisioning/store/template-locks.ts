import { and, desc, eq, inArray } from "drizzle-orm";
import { cloneDeep, compact, isEqual, omit, pick } from "es-toolkit";
import { get, set } from "es-toolkit/compat";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import { loadBlueprint, migrated } from "@/lib/blueprints/registry";
import { sizeKey } from "@/lib/blueprints/size-key";
import type { Context } from "@/lib/identity/core/context";
import { canOverrideRules } from "@/lib/identity/core/roles";
import { members } from "@/lib/identity/tables";
import type { Db } from "@/lib/platform/db/connection";
import { found, invalid } from "@/lib/platform/errors";
import { parseId } from "@/lib/platform/input";
import type { Issue } from "@/lib/platform/issues";
import type { Json, JsonObject } from "@/lib/platform/json";
import { limitIssue } from "../core/field-limits";
import { changeableSizes, sizesOf } from "../core/sizes";
import { type Deployment, revisions, type StoredLock, type Template, templates } from "../tables";
import { appliedRevisions, revisionOf } from "./revisions";

export interface TemplateLock extends StoredLock {
  accountId: string;
  region: string;
  spec: JsonObject;
  /** These are the specs that the template and an admin last gave the deployment. No size may exceed both. */
  granted?: JsonObject[];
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
  const granted = [];
  for (const number of compact([applied.length > 0 ? Math.min(...applied) : 1, byAdmin?.number]))
    granted.push((await revisionOf(db, id, number)).spec);
  return { ...lock, accountId, region, spec: (await revisionOf(db, id, appliedRevision)).spec, granted };
}

/** Gives the lock that binds this actor. An admin is free of it. */
export async function lockFor({ db, actor }: Context, deployment: Deployment): Promise<TemplateLock | null> {
  return canOverrideRules(actor) ? null : lockOn(db, deployment);
}

/** Gives, by path, each size that is asked for and is no larger than it is or was granted. */
function allowedSizes(
  blueprint: Blueprint,
  { spec, granted }: TemplateLock,
  asked: JsonObject,
): Map<string, number> {
  const earlier = [spec, ...(granted ?? [])].map((one) => sizesOf(blueprint, one));
  const { values } = blueprint.read({ ...spec, ...asked }, spec);
  const allowed = (granted ? changeableSizes(blueprint, spec) : []).flatMap((size) => {
    const wanted = Number(get(values, size.path) ?? get(asked, size.path));
    const max = Math.max(...earlier.map((sizes) => sizes[sizeKey(size)] ?? 0));
    return wanted <= max ? [[size.path, wanted] as const] : [];
  });
  return new Map(allowed);
}

export function lockOf({ name, accountId, region, spec, openFields, limits }: Template): TemplateLock | null {
  return openFields && { template: name, accountId, region, spec, open: openFields, limits };
}

type Asked = Pick<TemplateLock, "accountId" | "region" | "spec">;

function fitted(
  blueprint: Blueprint,
  lock: TemplateLock,
  asked: Asked,
): { spec: JsonObject; issues: Issue[] } {
  const sizes = allowedSizes(blueprint, lock, asked.spec);
  const locked = cloneDeep(lock.spec);
  for (const [path, size] of sizes) set(locked, path, size);
  const spec = cloneDeep({ ...omit(locked, lock.open), ...pick(asked.spec, lock.open) });
  const given = blueprint.read({ ...spec, ...asked.spec }, spec).values;
  for (const limit of lock.limits ?? []) {
    const value: Json | undefined = get(given, limit.path) ?? get({ ...spec, ...asked.spec }, limit.path);
    // What an admin has set stays, also outside the bounds.
    const issue =
      !sizes.has(limit.path) && !isEqual(value, get(lock.spec, limit.path)) && limitIssue(limit, value);
    if (issue) return { spec, issues: [issue] };
    if (value !== undefined) set(spec, limit.path, value);
  }
  const allowed = blueprint.read(spec, spec).values;
  const paths = [
    ...(["accountId", "region"] as const).filter((name) => asked[name] !== lock[name]),
    ...Object.keys(asked.spec).filter(
      (name) => !lock.open.includes(name) && !isEqual(allowed[name], given[name]),
    ),
  ];
  return {
    spec,
    issues: paths.map((path) => ({ path, code: "lockedByTemplate", params: { name: lock.template } })),
  };
}

export function lockIssues(blueprint: Blueprint, lock: TemplateLock, asked: Asked): Issue[] {
  return fitted(blueprint, lock, asked).issues;
}

/** Fills in what is locked, so that a request need give only the open fields. Another value for a locked one is refused. */
export function withinLock(blueprint: Blueprint, lock: TemplateLock, asked: Asked): JsonObject {
  const { spec, issues } = fitted(blueprint, lock, asked);
  if (issues.length > 0) throw invalid(issues);
  return spec;
}

export async function teamTemplate(
  { db, actor }: Context,
  id: string,
  blueprintId: string,
): Promise<Template> {
  const own = and(eq(templates.id, parseId(id)), eq(templates.teamId, actor.teamId));
  const [template] = await db
    .select()
    .from(templates)
    .where(and(own, eq(templates.blueprintId, blueprintId)));
  return migrated(await loadBlueprint(blueprintId), found(template));
}

/** Gives the lock of the deployment that a proposal edits, or else of the template that it starts from. */
export async function lockOnProposal(
  ctx: Context,
  deployment: Deployment | undefined,
  { blueprintId, templateId }: { blueprintId: string; templateId?: string },
): Promise<TemplateLock | null> {
  if (deployment) return lockOn(ctx.db, deployment);
  return templateId ? lockOf(await teamTemplate(ctx, templateId, blueprintId)) : null;
}
