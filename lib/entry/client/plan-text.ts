import { Decimal } from "decimal.js";
import { compact, countBy, sortBy } from "es-toolkit";
import type { Failure, PlanStep } from "@/lib/engine/types";
import type { BudgetCheck } from "@/lib/identity/core/spending";
import { issueWording, translatorFor } from "@/lib/identity/core/translator";
import type { Problem } from "@/lib/platform/errors";
import type { Issue } from "@/lib/platform/issues";
import type { SpeculativeResult } from "@/lib/provisioning/core/speculation";
import { priceText } from "./terminal";

/** A run and a speculative plan both have these. */
export type Planned = Pick<SpeculativeResult, "plan" | "priceBefore" | "priceAfter" | "clearance">;

/** A plan is put into these words, for a terminal and for Markdown alike. */
export interface PlanWords {
  steps: string[];
  counts: string;
  price: string;
  remarks: string[];
}

const SIGNS: Partial<Record<PlanStep["action"], string>> = {
  create: "+",
  update: "~",
  replace: "-/+",
  delete: "-",
};

/** Whoever applies can get past these, with an approval or `--end-jobs`. */
const PASSABLE: Problem["code"][] = ["needsApproval", "jobsRunning", "jobsUnknown"];

export function isBlocked({ clearance }: Planned): boolean {
  return clearance?.blockers.some(({ code }) => !PASSABLE.includes(code)) ?? false;
}

function stepLines({ action, name, type, changes, preparation }: PlanStep): string[] {
  return [
    ...(preparation ? [`! ${preparation} ${name} (${type})`] : []),
    `${SIGNS[action] ?? " "} ${action} ${name} (${type})`,
    ...(action === "update" || action === "replace" ? changes : []).map(
      ({ path, before, after }) =>
        `    ${path}: ${JSON.stringify(before) ?? "unset"} -> ${JSON.stringify(after) ?? "unset"}`,
    ),
  ];
}

function budgetLine({ name, currency, amount, needed, left, to }: BudgetCheck): string {
  const [whole, taken, rest] = [amount, needed, left].map(
    (one) => `${new Decimal(one).abs().toFixed(2)} ${currency}`,
  );
  const standing = Number(left) < 0 ? `${whole} is exceeded by ${rest}` : `${rest} of ${whole} is left`;
  return `Budget of ${name || "the team"}: ${standing} on ${to}, after ${taken} for this.`;
}

async function remarksOn({ plan, clearance }: Planned): Promise<string[]> {
  const [t, sentenceOf] = [await translatorFor("en"), await issueWording()];
  const located = (issue: Issue): string => compact([issue.path, sentenceOf(issue)]).join(": ");
  const { effects = [], warnings = [], subscriptions = [] } = plan?.notes ?? {};
  const { findings = [], blockers = [], budgets = [], jobs = [] } = clearance ?? {};
  return [
    ...effects.map(({ path, change }) => `${path}: ${t(`wizard.changeHelp.${change}`)}`),
    ...warnings.map((warning) => `Warning: ${located(warning)}`),
    ...subscriptions.map(({ id, name }) => `On subscription, and so not released: ${name} (${id})`),
    ...(jobs.length > 0 ? [`Jobs that it ends, running or waiting: ${jobs.length}.`] : []),
    ...budgets.map(budgetLine),
    ...findings.map((finding) => `Guardrail (${finding.effect}): ${sentenceOf(finding)}`),
    ...blockers
      .filter(({ code }) => code !== "guardrail")
      .map(({ code, params, issues = [] }) =>
        [t(`errors.${code}`, params), ...(code === "invalid" ? issues.map(located) : [])].join(" "),
      ),
  ];
}

export async function wordsOf(planned: Planned, sandbox: boolean): Promise<PlanWords> {
  // The engine's order differs from one plan to the next, which would show in a diff of two.
  const steps = sortBy(
    (planned.plan?.steps ?? []).filter(({ action }) => action !== "same"),
    ["action", "name"],
  );
  const counts = Object.entries(countBy(steps, ({ action }) => action));
  return {
    steps: steps.flatMap(stepLines),
    counts: counts.map(([action, count]) => `${count} to ${action}`).join(", "),
    price: `${priceText(planned.priceBefore, false)} -> ${priceText(planned.priceAfter, sandbox)}`,
    remarks: await remarksOn(planned),
  };
}

export function planText({ steps, counts, price, remarks }: PlanWords): string {
  const plan = steps.length > 0 ? [...steps, "", `Plan: ${counts}.`, `Per month: ${price}`] : ["No changes."];
  return [...plan, ...remarks].join("\n");
}

export function failureText(failure: Failure | null): string {
  return compact([failure?.code ?? failure?.reason, failure?.message]).join(" ");
}
