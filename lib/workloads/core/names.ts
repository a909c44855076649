export const JOB_STATES = ["queued", "running", "finished", "failed", "cancelled", "interrupted"] as const;
export type JobState = (typeof JOB_STATES)[number];

export const USAGE_GROUPINGS = ["user", "queue", "job", "namespace"] as const;
export type UsageGrouping = (typeof USAGE_GROUPINGS)[number];

/** Slipway itself takes these step by step, so they can be paused. */
export const POOL_TASKS = ["drain", "remove", "roll"] as const;
/** A deployment has one of these at a time, and they wait for an apply. `resize` waits for the cloud to have `size` nodes. */
const EXCLUSIVE_TASKS = [...POOL_TASKS, "resize"] as const;
/** An `upgrade` starts a run and other tasks. The rest each follow one call that the cloud has accepted. */
export type TaskKind =
  | (typeof EXCLUSIVE_TASKS)[number]
  | "add"
  | "release"
  | "detach"
  | "groupRoll"
  | "upgrade"
  | "start"
  | "stop"
  | "reboot";

/** Each stage of a drain may take this long, unless its request says otherwise. */
export const DRAIN_MINUTES = 60;

export function isPoolTask(kind: TaskKind): boolean {
  return POOL_TASKS.some((one) => one === kind);
}

export function isExclusive(kind: TaskKind): boolean {
  return EXCLUSIVE_TASKS.some((one) => one === kind);
}
