import { isEqual, omit, pick } from "es-toolkit";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import type { Db } from "@/lib/platform/db/connection";
import { invalid } from "@/lib/platform/errors";
import type { JsonObject } from "@/lib/platform/json";
import type { Deployment, StoredLock, Template } from "../tables";
import { revisionOf } from "./revisions";

export interface TemplateLock extends StoredLock {
  accountId: string;
  region: string;
  spec: JsonObject;
}

/** A deployment's locked fields stay as they are, which is as the template or an admin set them. */
export async function lockOn(
  db: Db,
  { id, lock, accountId, region, appliedRevision }: Deployment,
): Promise<TemplateLock | null> {
  return lock && { ...lock, accountId, region, spec: (await revisionOf(db, id, appliedRevision)).spec };
}

export function lockOf({ name, accountId, region, spec, openFields }: Template): TemplateLock | null {
  return openFields && { template: name, accountId, region, spec, open: openFields };
}

/** Fills in what is locked, so that a request need give only the open fields. Another value for a locked one is refused. */
export function withinLock(
  blueprint: Blueprint,
  lock: TemplateLock,
  asked: Pick<TemplateLock, "accountId" | "region" | "spec">,
): JsonObject {
  const spec = { ...omit(lock.spec, lock.open), ...pick(asked.spec, lock.open) };
  const [allowed, wanted] = [
    blueprint.read(spec, spec).values,
    blueprint.read({ ...spec, ...asked.spec }, spec).values,
  ];
  const paths = [
    ...(["accountId", "region"] as const).filter((name) => asked[name] !== lock[name]),
    ...Object.keys(asked.spec).filter(
      (name) => !lock.open.includes(name) && !isEqual(allowed[name], wanted[name]),
    ),
  ];
  if (paths.length > 0)
    throw invalid(paths.map((path) => ({ path, code: "lockedByTemplate", params: { name: lock.template } })));
  return spec;
}
