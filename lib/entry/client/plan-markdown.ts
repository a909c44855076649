import { truncate } from "es-toolkit/compat";
import type { PlanWords } from "./plan-text";

/** A comment on GitHub holds 65,536 characters, so the deployments' steps share a part of that. */
const MAX_STEPS_LENGTH = 40_000;

/** A report says how the plan of one deployment came out. */
export interface Report {
  name: string;
  outcome: "unchanged" | "changes" | "blocked" | "failed";
  words: PlanWords;
}

/** Users' text must not become markup, a link or a mention. A word joiner keeps `@name` and `#12` from being either. */
function escaped(text: string): string {
  return text
    .replace(/\s+/g, " ")
    .replace(/[\\`*_[\]<>|~&$]/g, "\\$&")
    .replace(/[@#]|:(?=\/\/)|www(?=\.)/gi, "$&&#8288;");
}

/** The fence is longer than any run of backticks inside it. */
function fenced(steps: string[], length: number): string[] {
  const text = truncate(steps.join("\n"), { length, omission: "\n… (cut short)" });
  const longest = Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length));
  const fence = "`".repeat(longest + 1);
  return [`${fence}diff`, text, fence, ""];
}

function resultOf({ outcome, words: { counts } }: Report): string {
  return {
    unchanged: "No changes",
    changes: counts || "To be recorded",
    blocked: `**Blocked:** ${counts}`,
    failed: "**Failed**",
  }[outcome];
}

export function planMarkdown(reports: Report[]): string {
  const rows = reports.map(
    (one) => `| ${escaped(one.name)} | ${resultOf(one)} | ${escaped(one.words.price.replace("->", "→"))} |`,
  );
  const room = MAX_STEPS_LENGTH / reports.filter(({ words }) => words.steps.length > 0).length;
  const details = reports
    .filter(({ words }) => words.steps.length + words.remarks.length > 0)
    .flatMap(({ name, words: { steps, remarks } }) => [
      `### ${escaped(name)}`,
      "",
      ...(steps.length > 0 ? fenced(steps, Math.floor(room)) : []),
      ...remarks.map((remark) => `- ${escaped(remark)}`),
      "",
    ]);
  const table = ["| Deployment | Plan | Per month |", "| --- | --- | --- |", ...rows];
  return ["## Slipway plan", "", ...table, "", ...details].join("\n").trimEnd();
}
