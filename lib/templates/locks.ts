import { isEqual, omit, pick } from "es-toolkit";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import type { Template } from "@/lib/db/schema";
import { invalid } from "@/lib/errors";
import type { JsonObject } from "@/lib/json";

/** What binds a deployment that was made from a locked template. It is a copy, so it outlives the template. */
export interface TemplateLock {
  template: string;
  accountId: string;
  region: string;
  spec: JsonObject;
  /** The fields that its user fills in. */
  open: string[];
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
  const [allowed, wanted] = [blueprint.read(spec).values, blueprint.read({ ...spec, ...asked.spec }).values];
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
