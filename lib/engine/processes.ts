import { readdirSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { constants, getPriority, setPriority } from "node:os";
import { attempt, delay } from "es-toolkit";
import pRetry from "p-retry";

const POLL_MS = 10;

// An engine's process leads a session. The CLI shares its process group, but gives each plugin one of its own.
// A plugin that outlives its engine goes on calling the cloud, so it is the whole session that must end.

function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  return attempt(() => process.kill(-group, signal))[1] ?? false;
}

/** Only Linux lists a session's members. Elsewhere, this finds the engine's own group. */
function groupsOf(session: number): number[] {
  if (process.platform !== "linux") return signalGroup(session, 0) ? [session] : [];
  return readdirSync("/proc").flatMap((entry) => {
    const [, stat] = attempt(() => readFileSync(`/proc/${entry}/stat`, "utf8"));
    const [state, , group, ownSession] = stat?.replace(/^.*\) /s, "").split(" ") ?? [];
    // In a container with no init process, a killed orphan stays a zombie for ever.
    return Number(ownSession) === session && state !== "Z" ? [Number(group)] : [];
  });
}

export function isEngineAlive(pid: number): boolean {
  return groupsOf(pid).length > 0;
}

export async function untilEngineEnds(pid: number, deadline: AbortSignal): Promise<void> {
  while (!deadline.aborted && isEngineAlive(pid)) await delay(POLL_MS);
}

export async function killEngine(pid: number): Promise<void> {
  for (let groups = groupsOf(pid); groups.length > 0; groups = groupsOf(pid)) {
    for (const group of groups) signalGroup(group, "SIGKILL");
    await delay(POLL_MS);
  }
}

/** Lets pages come first when the processors are full. */
export function lowerPriority(pid: number): void {
  const niceness = Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL);
  setPriority(pid, niceness);
  // Linux may share the processors by session, and a detached child has its own, so that is lowered too. The kernel
  // takes only ten such changes a second, and may lack the file.
  pRetry(() => writeFile(`/proc/${pid}/autogroup`, String(niceness), { flag: "r+" }), {
    minTimeout: 100,
    factor: 1,
    shouldRetry: ({ error }) => error.message.includes("EAGAIN"),
  }).catch(() => {});
}
