import { compact, delay } from "es-toolkit";
import type { SpeculativeResult } from "@/lib/provisioning/core/speculation";
import type { SpeculativePlanView } from "@/lib/provisioning/speculation/speculative-plans";
import { type Api, CommandError, connect } from "./connection";
import { planMarkdown, type Report } from "./plan-markdown";
import { failureText, isBlocked, planText, wordsOf } from "./plan-text";
import { type FileOptions, type Target, targetsOf } from "./targets";
import { answer, complain, type OutputOptions, say } from "./terminal";

const POLL_MS = 400;
const MAX_WAIT_MS = 30 * 60_000;

interface PlanOptions extends FileOptions, OutputOptions {
  detailedExitcode?: boolean;
  markdown?: boolean;
}

type FinishedPlan = Omit<SpeculativePlanView, "result"> & SpeculativeResult & { notes: string[] };

export async function speculate(api: Api, { request, after }: Target): Promise<FinishedPlan> {
  const { id, notes } = await api<{ id: string; notes: string[] }>("POST", "speculative-plans", {
    ...request,
    after,
  });
  for (const end = Date.now() + MAX_WAIT_MS; Date.now() < end; await delay(POLL_MS)) {
    const { result, ...view } = await api<SpeculativePlanView>("GET", `speculative-plans/${id}`);
    if (result?.failure) throw new CommandError(`The plan failed: ${failureText(result.failure)}`, result);
    if (result) return { ...view, ...result, notes };
  }
  throw new CommandError("No worker has made the plan in 30 minutes.");
}

function remarksBeside({ notes, waitsFor, openRun, changes }: FinishedPlan): string[] {
  return compact([
    ...notes.map((note) => `Note: ${note}`),
    waitsFor.length > 0 &&
      `The ids from ${waitsFor.join(", ")} are not known yet, so the zones, stock and price are checked again when this is applied.`,
    changes &&
      openRun &&
      (openRun.status === "planned"
        ? `Run ${openRun.number} waits for a confirmation. Applying this discards it, unless it is the same plan.`
        : `Run ${openRun.number} is at work, so this plan can differ once it has ended.`),
  ]);
}

async function reportOn(api: Api, target: Target, options: PlanOptions): Promise<Report> {
  const { name } = target;
  try {
    const plan = await speculate(api, target);
    const words = await wordsOf(plan, plan.sandbox);
    answer(options, plan);
    return {
      name,
      outcome: isBlocked(plan) ? "blocked" : plan.changes ? "changes" : "unchanged",
      words: { ...words, remarks: [...words.remarks, ...remarksBeside(plan)] },
    };
  } catch (error) {
    if (!(error instanceof CommandError)) throw error;
    answer(options, { name, error: error.message, ...error.details });
    const remarks = error.message.split("\n").map((line) => line.trim());
    return { name, outcome: "failed", words: { steps: [], counts: "", price: "", remarks } };
  }
}

/** A pull request is to show why there is no plan, too. */
function unreadable(options: PlanOptions): (error: unknown) => never {
  return (error) => {
    if (options.markdown && error instanceof CommandError) {
      const words = { steps: [], counts: "", price: "", remarks: error.message.split("\n") };
      say(options, planMarkdown([{ name: options.file.join(", "), outcome: "failed", words }]));
    }
    throw error;
  };
}

/** Plans every target, also after one has failed, so that a reviewer sees all that is wrong. */
export async function plan(options: PlanOptions): Promise<void> {
  const { api } = await connect();
  const targets = await targetsOf(api, options).catch(unreadable(options));
  const reports: Report[] = [];
  for (const target of targets) {
    const report = await reportOn(api, target, options);
    reports.push(report);
    const heading = targets.length > 1 ? `== ${report.name}\n` : "";
    if (report.outcome === "failed") complain(heading + report.words.remarks.join("\n"));
    else if (!options.markdown) say(options, heading + planText(report.words));
  }
  if (options.markdown) say(options, planMarkdown(reports));
  const has = (...outcomes: Report["outcome"][]): boolean =>
    reports.some(({ outcome }) => outcomes.includes(outcome));
  if (has("blocked", "failed")) process.exitCode = 1;
  else if (options.detailedExitcode && has("changes")) process.exitCode = 2;
}
