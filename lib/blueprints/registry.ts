import { AppError } from "@/lib/platform/errors";
import type { JsonObject } from "@/lib/platform/json";
import type { Blueprint } from "./blueprint";

// An id is also its folder's name. Blueprints load on demand, so that a page carries only its own.
const REGISTRY = new Map<string, () => Promise<{ blueprint: Blueprint }>>([
  ["ehpc-cluster-v2", () => import("./ehpc-cluster-v2")],
  ["ack-cluster", () => import("./ack-cluster")],
  ["ack-node-pool", () => import("./ack-node-pool")],
  ["shared-storage", () => import("./shared-storage")],
  ["elastigroup-aws", () => import("./elastigroup-aws")],
  ["elastigroup-gcp", () => import("./elastigroup-gcp")],
  ["elastigroup-azure", () => import("./elastigroup-azure")],
  ["volcengine-ecs", () => import("./volcengine-ecs")],
  ["ehpc-cluster", () => import("./ehpc-cluster")],
]);

export const BLUEPRINT_IDS = [...REGISTRY.keys()];

/** The gallery offers these below the others. */
export const DEPRECATED_IDS = ["ehpc-cluster"];

export async function loadBlueprint(id: string): Promise<Blueprint> {
  const load = REGISTRY.get(id);
  if (!load) throw new AppError("notFound");
  return (await load()).blueprint;
}

/** Brings the spec of a stored revision or template up to date. The stored row stays as it was written. */
export function migrated<Stored extends { spec: JsonObject; specVersion: number }>(
  blueprint: Blueprint,
  stored: Stored,
): Stored {
  return {
    ...stored,
    spec: blueprint.migrate(stored.spec, stored.specVersion),
    specVersion: blueprint.specVersion,
  };
}
