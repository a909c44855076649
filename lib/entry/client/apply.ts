import type { StartedRun } from "@/lib/provisioning/runs/start-run";
import { type Api, CommandError, connect, failingAs } from "./connection";
import { deploymentsOf } from "./deployments";
import { speculate } from "./plan";
import { type ApplyOptions, applyPlan } from "./runs";
import { type FileOptions, type Target, targetsOf } from "./targets";
import { answer, say } from "./terminal";

/** A new run discards the one that waits, so a file that asks for no change starts none. */
async function leavesOpenRunAlone(api: Api, target: Target): Promise<boolean> {
  const deployment = (await deploymentsOf(api, { search: target.name })).find(
    ({ name }) => name === target.name,
  );
  return (
    Boolean(deployment?.openRun && deployment.status === "ready") && !(await speculate(api, target)).changes
  );
}

async function applyTarget(
  connection: { api: Api; url: string },
  target: Target,
  options: ApplyOptions,
): Promise<{ interrupted: boolean }> {
  const { api, url } = connection;
  if (await leavesOpenRunAlone(api, target)) {
    say(options, "No changes.");
    answer(options, { changed: false });
    return { interrupted: false };
  }
  const { runId, notes, discardedRunId } = await api<
    StartedRun & { notes: string[]; discardedRunId?: string }
  >("POST", "spec-files/plan", target.request);
  for (const note of notes) say(options, `Note: ${note}`);
  if (discardedRunId)
    say(options, `Note: This takes the place of the plan that waited: ${url}/runs/${discardedRunId}`);
  return applyPlan(connection, runId, options);
}

/** Applies the targets one by one, and stops at the first that fails, because later ones may build on it. */
export async function apply(options: FileOptions & ApplyOptions): Promise<void> {
  const connection = await connect();
  const targets = await targetsOf(connection.api, options);
  const several = targets.length > 1;
  for (const [index, target] of targets.entries()) {
    if (several) say(options, `== ${target.name}`);
    const left = targets
      .slice(index + 1)
      .map(({ name }) => name)
      .join(", ");
    const { interrupted } = await applyTarget(connection, target, options).catch((error) => {
      if (left) say(options, `Not applied: ${left}.`);
      return failingAs(several ? target.name : undefined)(error);
    });
    if (interrupted && left) throw new CommandError(`Interrupted. Not applied: ${left}.`);
  }
}
