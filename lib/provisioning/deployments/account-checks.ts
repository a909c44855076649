import { isEqual, sumBy, uniqBy } from "es-toolkit";
import type { Blueprint, CheckContext } from "@/lib/blueprints/blueprint";
import { soldOut } from "@/lib/clouds/equivalents";
import { type ReadinessCheck, VCPU_QUOTAS } from "@/lib/clouds/readiness";
import type { Catalog } from "@/lib/clouds/types";
import { isAppError, type Problem } from "@/lib/platform/errors";
import type { Issue } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";
import type { Filled, Reading } from "@/lib/spec/read";

export interface AccountCheck {
  issues: Issue[];
  /** This says why some checks could not be made. It blocks nothing, because the cloud has the last word. */
  unchecked?: Problem;
}

async function checkPicked(
  { path, field: { control }, value, scope }: Filled,
  catalog: Catalog,
): Promise<Issue[]> {
  const query = control.kind === "picker" && !control.open && control.source(scope);
  if (!query) return [];
  const options = await catalog.list(query);
  const option = options.find((candidate) => candidate.value === value);
  if (option && option.stock !== "soldOut") return [];
  return [
    option
      ? soldOut(path, option.value, options)
      : { path, code: "notOffered", params: { value: String(value) } },
  ];
}

async function checkOnce(
  blueprint: Blueprint,
  reading: Reading,
  context: CheckContext,
): Promise<AccountCheck> {
  let unchecked: Problem | undefined;
  const checks = [
    ...reading.filled.map((filled) => checkPicked(filled, context.catalog)),
    blueprint.check(reading.values, context),
  ].map((check) =>
    check.catch((error): Issue[] => {
      if (!isAppError(error)) throw error;
      unchecked ??= error.problem;
      return [];
    }),
  );
  const issues = uniqBy((await Promise.all(checks)).flat(), ({ path }) => path);
  // A check may have failed on a value that is already reported as wrong, so its failure is left out then.
  return { issues, unchecked: issues.length > 0 ? undefined : unchecked };
}

/**
 * Checks a spec against what the account offers now. An issue that the running spec has too, such as a type that has
 * since sold out, only warns, so that it blocks no unrelated edit.
 */
export async function checkAgainstAccount(
  blueprint: Blueprint,
  reading: Reading,
  context: CheckContext,
): Promise<AccountCheck> {
  const { running } = context;
  const verdict = await checkOnce(blueprint, reading, context);
  if (!running || verdict.issues.length === 0) return verdict;
  const { issues: known } = await checkOnce(blueprint, blueprint.read(running, running), context);
  const issues = verdict.issues.map((issue) =>
    known.some((one) => isEqual(one, issue)) ? { ...issue, warning: true } : issue,
  );
  return { ...verdict, issues };
}

/** Counts the vCPUs that a spec starts with, by quota. Subscriptions count against no quota. */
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

/** Lists the readiness checks that this spec would fail. They block nothing, since the cloud decides. */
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
