import { delay } from "es-toolkit";
import type { RunEvent } from "@/lib/engine/types";
import { messageOf } from "@/lib/platform/errors";
import type { CursorPage } from "@/lib/platform/paging";
import { needsTypedName } from "@/lib/provisioning/core/plan";
import { isBusy } from "@/lib/provisioning/core/run-states";
import type { RunView } from "@/lib/provisioning/runs/get-run";
import { type Api, CommandError } from "./connection";
import { failureText, planText, wordsOf } from "./plan-text";
import { answer, ask, type OutputOptions, say } from "./terminal";

export interface ApplyOptions extends OutputOptions {
  autoApprove?: boolean;
  endJobs?: boolean;
  wait?: boolean;
}

/** Gives each event of a run's log until no worker has the run. Returns the run, and the id of the last event. */
export async function follow(
  api: Api,
  runId: string,
  onEvent: (event: RunEvent) => void,
  cursor = "0",
): Promise<{ run: RunView; cursor: string }> {
  for (;;) {
    // The status is read before the events, so that a run's last events are not missed.
    const run = await api<RunView>("GET", `runs/${runId}`, { wait: 1 });
    let page: CursorPage<RunEvent & { id: string }>;
    do {
      page = await api("GET", `runs/${runId}/events`, { cursor, limit: 500 });
      page.data.forEach(onEvent);
      cursor = page.data.at(-1)?.id ?? cursor;
    } while (page.nextCursor);
    if (!isBusy(run.status)) return { run, cursor };
  }
}

export function eventText(event: RunEvent): string {
  return event.type === "log"
    ? event.text.trimEnd()
    : `${event.resource.name}: ${event.operation} ${event.state}`;
}

function requireGood(run: RunView): RunView {
  if (run.status === "planned" || run.status === "succeeded") return run;
  throw new CommandError(
    `Run ${run.number} has ended: ${run.rejected ? "rejected" : run.status}. ${failureText(run.failure)}`.trim(),
    { run },
  );
}

async function showPlan(
  api: Api,
  runId: string,
  options: OutputOptions,
): Promise<{ run: RunView; cursor: string }> {
  const planned = await follow(api, runId, () => {});
  const run = requireGood(planned.run);
  say(options, planText(await wordsOf(run, run.deployment.account.sandbox)));
  return planned;
}

async function awaitApproval(api: Api, url: string, run: RunView, options: ApplyOptions): Promise<void> {
  await api("POST", `runs/${run.id}/reviews`, { kind: "request" });
  const notice = `This plan needs approval, which has been requested: ${url}/runs/${run.id}`;
  if (!options.wait)
    throw new CommandError(`${notice}\nRun the same command once it is approved, or add --wait.`, {
      code: "needsApproval",
      run,
    });
  say(options, notice);
  const needsApproval = ({ clearance }: RunView): boolean =>
    clearance.blockers.some(({ code }) => code === "needsApproval");
  while (needsApproval(requireGood(await api<RunView>("GET", `runs/${run.id}`)))) await delay(2000);
}

/** Shows a plan, has it confirmed, and prints the log of its apply. */
export async function applyPlan(
  { api, url }: { api: Api; url: string },
  runId: string,
  options: ApplyOptions,
): Promise<{ interrupted: boolean }> {
  const { run, cursor } = await showPlan(api, runId, options);
  if (run.status === "succeeded") {
    answer(options, { changed: false, run });
    return { interrupted: false };
  }
  const { name } = run.deployment;
  if (run.clearance.blockers[0]?.code === "needsApproval") await awaitApproval(api, url, run, options);
  if (!options.autoApprove) {
    const word = run.plan && needsTypedName(run.plan) ? name : "yes";
    if ((await ask(`Type ${word} to apply this plan: `)) !== word)
      throw new CommandError("Nothing was applied. In a script, add --auto-approve.");
  }
  await api("POST", `runs/${runId}/confirm`, { typedName: name, endJobs: options.endJobs });
  const cancel = (): void => {
    say(options, "Cancelling once the present step is recorded. A second Ctrl+C leaves that to the server.");
    api("POST", `runs/${runId}/cancel`).catch((error) => say(options, messageOf(error)));
  };
  process.once("SIGINT", cancel);
  const followed = await follow(api, runId, (event) => say(options, eventText(event)), cursor);
  // The listener is gone if Ctrl+C has been pressed.
  const interrupted = !process.listeners("SIGINT").includes(cancel);
  process.off("SIGINT", cancel);
  const applied = requireGood(followed.run);
  say(options, `${name}: ${run.kind === "destroy" ? "destroy" : "apply"} complete.`);
  answer(options, { changed: true, run: applied });
  return { interrupted };
}
