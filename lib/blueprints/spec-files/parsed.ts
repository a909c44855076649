import { type AppError, invalid } from "@/lib/platform/errors";
import type { FileIssue } from "@/lib/platform/issues";
import type { Json } from "@/lib/platform/json";

export interface Parsed {
  content: Json;
  firstLine?: number;
  lineAt?(keys: string[]): number | undefined;
}

export function refusal(code: string, details: Partial<FileIssue> = {}): AppError {
  return invalid([{ path: "", code, ...details }]);
}

/** Gives each issue the line of its path, or else of the nearest parent that the file has. */
export function located({ lineAt }: Parsed, issues: FileIssue[]): FileIssue[] {
  function lineOf(keys: string[]): number | undefined {
    return lineAt?.(keys) ?? (keys.length > 1 ? lineOf(keys.slice(0, -1)) : undefined);
  }
  return lineAt ? issues.map((issue) => ({ line: lineOf(issue.path.split(".", 16)), ...issue })) : issues;
}
