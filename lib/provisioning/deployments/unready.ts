import { sumBy } from "es-toolkit";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import { type ReadinessCheck, VCPU_QUOTAS } from "@/lib/clouds/readiness";
import type { Catalog } from "@/lib/clouds/types";
import type { JsonObject } from "@/lib/platform/json";

/** The vCPUs that a spec starts with, by the quota that they count against. Subscriptions count against neither. */
async function vcpusOf(
  blueprint: Blueprint,
  spec: JsonObject,
  catalog: Catalog,
): Promise<Record<string, number>> {
  const [items, types] = await Promise.all([
    blueprint.price(spec, catalog),
    catalog.list({ list: "allInstanceTypes" }),
  ]);
  const vcpus = (spot: boolean): number =>
    sumBy(items, ({ machine, quantity = 0 }) =>
      machine && !machine.term && Boolean(machine.spot) === spot
        ? quantity * Number(types.find(({ value }) => value === machine.instanceType)?.facts?.cpu ?? 0)
        : 0,
    );
  return { [VCPU_QUOTAS.onDemand]: vcpus(false), [VCPU_QUOTAS.spot]: vcpus(true) };
}

/** The account's checks that stand in this spec's way. They block nothing: the cloud has the last word. */
export async function failedChecksFor(
  blueprint: Blueprint,
  running: JsonObject | undefined,
  spec: JsonObject,
  catalog: Catalog,
): Promise<ReadinessCheck[]> {
  const checks = await catalog.readiness();
  const needs = blueprint.needs(spec);
  const counts = checks.some(({ left }) => left !== undefined);
  const wanted = counts ? await vcpusOf(blueprint, spec, catalog) : {};
  const held = counts && running ? await vcpusOf(blueprint, running, catalog) : {};
  return checks.flatMap((check) => {
    const { id, ok, left, always, onlyForNew } = check;
    const needed = (wanted[id] ?? 0) - (held[id] ?? 0);
    if (left !== undefined) return needed > left ? [{ ...check, ok: false, needed }] : [];
    return !ok && (always || needs.includes(id)) && !(running && onlyForNew) ? [check] : [];
  });
}
