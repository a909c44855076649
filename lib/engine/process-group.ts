import { readdirSync, readFileSync } from "node:fs";
import { delay } from "es-toolkit";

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
