export const TOPICS = ["approvals", "failures", "drift", "expiry", "budgets", "interruptions"] as const;
export type NotificationTopic = (typeof TOPICS)[number];

export const CHANNEL_KINDS = [
  "email",
  "slack",
  "dingtalk",
  "feishu",
  "wecom",
  "webhook",
  "alertmanager",
] as const;
export type ChannelKind = (typeof CHANNEL_KINDS)[number];

const ALERT_TOPICS = {
  priceNearLimit: "interruptions",
  belowTarget: "interruptions",
  stuckOnDemand: "interruptions",
  idleNodes: "budgets",
  accountFailing: "failures",
  budgetNear: "budgets",
  budgetSpent: "budgets",
  budgetEnded: "budgets",
  budgetForecast: "budgets",
  suddenRise: "budgets",
} as const;
export type AlertKind = keyof typeof ALERT_TOPICS;

/** An alert is critical if work or money is being lost now. */
const SEVERITIES = {
  belowTarget: "critical",
  accountFailing: "critical",
  budgetSpent: "critical",
  budgetEnded: "critical",
  priceNearLimit: "warning",
  stuckOnDemand: "warning",
  budgetNear: "warning",
  budgetForecast: "warning",
  suddenRise: "warning",
  idleNodes: "info",
} as const satisfies Record<AlertKind, Severity>;
export type Severity = "critical" | "warning" | "info";

export function severityOf(kind: NotificationKind): Severity {
  if (isAlertKind(kind)) return SEVERITIES[kind];
  return TOPIC_OF[kind] === "failures" ? "warning" : "info";
}

/** A notification about an alert carries this, so that a receiver can pair its start with its end. */
export interface AlertEvent {
  id: string;
  /** The fingerprint stays the same when the same thing goes wrong again. */
  fingerprint: string;
  status: "firing" | "resolved";
}

export const TOPIC_OF = {
  ...ALERT_TOPICS,
  approvalRequested: "approvals",
  commented: "approvals",
  approved: "approvals",
  rejected: "approvals",
  planDiscarded: "approvals",
  actionRequested: "approvals",
  actionApproved: "approvals",
  actionRejected: "approvals",
  budgetHolds: "budgets",
  budgetLifted: "budgets",
  jobsCancelled: "budgets",
  runFailed: "failures",
  nodeTaskFailed: "failures",
  advisorStuck: "failures",
  upgradeFailed: "failures",
  scheduleSkipped: "failures",
  timerWaits: "approvals",
  waitsForJobs: "expiry",
  drifted: "drift",
  expiresSoon: "expiry",
  expiryBlocked: "expiry",
  expired: "expiry",
  timersHeld: "expiry",
  interrupted: "interruptions",
  changedByOther: undefined,
  handedOver: undefined,
  jobEnded: undefined,
  scaleBackSkipped: "failures",
  test: undefined,
} as const;
export type NotificationKind = keyof typeof TOPIC_OF;

export function isAlertKind(kind: NotificationKind): kind is AlertKind {
  return kind in ALERT_TOPICS;
}
