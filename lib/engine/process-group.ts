import { readdirSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { constants, getPriority, setPriority } from "node:os";
import { delay } from "es-toolkit";
import pRetry from "p-retry";

export function signalGroup(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-pid, signal);
  } catch {
    return false;
  }
}

function isLivingMember(entry: string, group: number): boolean {
  try {
    const [state, , ownGroup] = readFileSync(`/proc/${entry}/stat`, "utf8")
      .replace(/^.*\) /s, "")
      .split(" ");
    return Number(ownGroup) === group && state !== "Z";
  } catch {
    return false;
  }
}

/** In a container with no init process, a killed orphan stays a zombie for ever and still takes signals. */
export function isGroupAlive(pid: number): boolean {
  if (!signalGroup(pid, 0)) return false;
  return process.platform !== "linux" || readdirSync("/proc").some((entry) => isLivingMember(entry, pid));
}

export async function untilGroupEnds(pid: number, deadline?: AbortSignal): Promise<void> {
  while (!deadline?.aborted && isGroupAlive(pid)) await delay(10);
}

/** Lets pages come first when the processors are full. */
export function lowerPriority(pid: number): void {
  const niceness = Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL);
  setPriority(pid, niceness);
  // Linux may share the processors between sessions first, and a detached child is a session of its own.
  // It takes only ten such changes a second, and has no such file where the feature is left out.
  pRetry(() => writeFile(`/proc/${pid}/autogroup`, String(niceness), { flag: "r+" }), {
    minTimeout: 100,
    factor: 1,
    shouldRetry: ({ error }) => error.message.includes("EAGAIN"),
  }).catch(() => {});
}
