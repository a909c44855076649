export const JOB_STATES = ["queued", "running", "finished", "failed", "cancelled", "interrupted"] as const;
export type JobState = (typeof JOB_STATES)[number];

export const USAGE_GROUPINGS = ["user", "queue", "job", "namespace"] as const;
export type UsageGrouping = (typeof USAGE_GROUPINGS)[number];
