import { uniqBy } from "es-toolkit";
import type { Blueprint, CheckContext } from "@/lib/blueprints/blueprint";
import { soldOut } from "@/lib/clouds/equivalents";
import type { Catalog } from "@/lib/clouds/types";
import { isAppError, type Problem } from "@/lib/platform/errors";
import type { Issue } from "@/lib/platform/issues";
import type { Filled, Reading } from "@/lib/spec/read";

export interface AccountCheck {
  issues: Issue[];
  /** Why some checks could not be made. That blocks nothing: the cloud has the last word anyway. */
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
  // A check that trips over a value that is already reported as wrong is no news.
  return { issues, unchecked: issues.length > 0 ? undefined : unchecked };
}

/**
 * Holds a spec against what the account offers now. What is equally wrong with the running spec,
 * such as a type that has since sold out, only warns: it must not block an unrelated edit.
 */
export async function checkAgainstAccount(
  blueprint: Blueprint,
  reading: Reading,
  context: CheckContext,
): Promise<AccountCheck> {
  const { running } = context;
  const verdict = await checkOnce(blueprint, reading, context);
  if (!running || verdict.issues.length === 0) return verdict;
  const known = (await checkOnce(blueprint, blueprint.read(running, running), context)).issues.map((issue) =>
    JSON.stringify(issue),
  );
  const issues = verdict.issues.map((issue) =>
    known.includes(JSON.stringify(issue)) ? { ...issue, warning: true } : issue,
  );
  return { ...verdict, issues };
}
