import type * as z from "zod";

/** An issue is a fault in one input. `code` is a key under `issues` in the messages. */
export interface Issue {
  /** A path looks like `postInstallScripts.0.url`. */
  path: string;
  code: string;
  params?: Record<string, string | number>;
  /** A warning is shown and does not block. */
  warning?: boolean;
  /** A plan that deletes the machines shows this issue again. */
  atDeletion?: boolean;
}

/** The path of this issue refers to the file, and not to the spec. */
export interface FileIssue extends Issue {
  line?: number;
}

export const MAX_FILE_ISSUES = 100;

/** A file can have a fault on every line, so the rest are only counted. */
export function firstIssues(issues: FileIssue[], limit = MAX_FILE_ISSUES): FileIssue[] {
  const count = issues.length - limit;
  return count > 0
    ? [...issues.slice(0, -count), { path: "", code: "moreIssues", params: { count } }]
    : issues;
}

export function isError(issue: Issue): boolean {
  return !issue.warning;
}

/** Says whether the issue is only an empty top-level field, which a template or spec file may leave to its user. */
export function isLeftOpen({ code, path }: Issue): boolean {
  return code === "required" && !path.includes(".");
}

/** Gives the top-level field that a path lies in. */
export function rootOf(path: string): string {
  return path.replace(/[.[].*/s, "");
}

export function joinPath(parent: string, key: string | number): string {
  return parent === "" ? String(key) : `${parent}.${key}`;
}

const UNIT_OF: Record<string, string> = { string: "Length", array: "Items" };

function describe(issue: z.core.$ZodIssue): Omit<Issue, "path"> {
  // A schema that names its own message gives a message key, which unlike Zod's sentences has no spaces.
  if (/^\w+$/.test(issue.message)) {
    return { code: issue.message, params: issue.code === "custom" ? issue.params : undefined };
  }
  switch (issue.code) {
    case "too_small":
      return { code: `min${UNIT_OF[issue.origin] ?? "Value"}`, params: { limit: Number(issue.minimum) } };
    case "too_big":
      return { code: `max${UNIT_OF[issue.origin] ?? "Value"}`, params: { limit: Number(issue.maximum) } };
    case "invalid_value":
      return { code: "oneOf", params: { values: issue.values.join(", ") } };
    case "invalid_type":
      return { code: "wrongType", params: { expected: issue.expected } };
    default:
      return { code: "malformed" };
  }
}

export function toIssues(error: z.ZodError, at = ""): Issue[] {
  return error.issues.flatMap((issue) => {
    const path = issue.path.map(String).reduce(joinPath, at);
    return issue.code === "unrecognized_keys"
      ? issue.keys.map((key) => ({ path: joinPath(path, key), code: "unknownField" }))
      : [{ path, ...describe(issue) }];
  });
}
