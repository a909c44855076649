import type { Problem } from "@/lib/platform/errors";
import type { Issue } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";
import type { PendingOperation } from "./internals/state-format";
import type { Program } from "./program";

export type Action = "create" | "update" | "replace" | "delete" | "import" | "same";

/** A value in a plan: itself, or the reason why it cannot be shown. */
export type PlanValue = string | number | boolean | { hidden: "secret" | "unknown" };

export interface PropertyChange {
  path: string;
  before?: PlanValue;
  after?: PlanValue;
  causesReplacement: boolean;
}

export interface ResourceName {
  name: string;
  type: string;
}

/** The part of a deletion that a provider leaves undone, and Slipway does just before it. */
export type Preparation = "empty" | "uninstall";

export interface PlanStep extends ResourceName {
  action: Action;
  id?: string;
  /** For a replacement: the old one goes before the new one is made. */
  deleteFirst: boolean;
  preparation?: Preparation;
  broken?: boolean;
  /** The cloud is known to have it no longer. Only what was protected from deletion is looked for. */
  gone?: boolean;
  changes: PropertyChange[];
}

export interface Plan {
  steps: PlanStep[];
  /** Operations that a killed engine began and never recorded. They may have happened in the cloud. */
  unrecorded: ResourceName[];
}

export interface ResourceRecord extends ResourceName {
  id: string;
  /** Its creation failed after the cloud had given it this id. */
  broken?: boolean;
}

export type FailureReason =
  | "outOfStock"
  | "spotPriceTooLow"
  | "denied"
  | "badCredentials"
  | "roleNotAllowed"
  | "roleNotAssumed"
  | "throttled"
  | "quota"
  | "balance"
  | "inUse"
  | "missing"
  | "invalidInput"
  | "timeout"
  | "pluginMissing"
  | "stateChanged"
  | "planViolated"
  | "deletesWhatItUses"
  | "protected"
  | "remakesImported"
  | "importDiffers"
  | "importUnfit"
  | "serviceRole"
  | "serviceClosed"
  | "failedInCloud"
  | "notEmptied"
  | "leftEmpty"
  | "unfinished"
  | "blocked"
  | "locked"
  | "diskFull"
  | "databaseLost"
  | "stateMissing"
  | "stateUnreachable"
  | "searchFailed"
  | "interrupted"
  | "unknown";

export interface Failure {
  reason: FailureReason;
  message: string;
  resource?: ResourceName;
  code?: string;
  requestId?: string;
  issues?: Issue[];
  /** For `blocked`: what stood in the way. */
  problem?: Problem;
}

/** What became of an operation that a killed engine left pending. */
export interface Recovered extends ResourceName {
  operation: string;
  outcome: "adopted" | "neverMade" | "ambiguous" | "read" | "gone";
  ids: string[];
}

/** In each change, `before` is the cloud's value and `after` the program's. */
export interface Drifted extends ResourceName {
  missing: boolean;
  changes: PropertyChange[];
  /** As the cloud has them, without secrets. */
  properties: JsonObject;
}

export type StepOperation = "create" | "update" | "delete" | "import" | Preparation;

export type StepState = "started" | "done" | "failed" | "undone";

export type RunEvent = { at: string } & (
  | { type: "log"; text: string }
  | {
      type: "step";
      resource: ResourceName;
      operation: StepOperation;
      state: StepState;
      /** How many nodes a queue had when its emptying started. */
      nodes?: number;
    }
);

export function logEvent(text: string): RunEvent {
  return { type: "log", text, at: new Date().toISOString() };
}

export function stepEvent(
  { name, type }: ResourceName,
  operation: StepOperation,
  state: StepState,
  nodes?: number,
): RunEvent {
  return { type: "step", resource: { name, type }, operation, state, nodes, at: new Date().toISOString() };
}

/** What makes an apply do what was confirmed, or nothing. */
export interface PlanBinding {
  stateDigest: string;
  /** The engine's own saved plan. A destroy has none: the state alone decides what it does. */
  savedPlan?: string;
  /** The ids of what the plan deletes or replaces. */
  deletes?: string[];
}

export type Goal =
  | { kind: "deploy"; program: Program }
  | { kind: "destroy"; keepTypes: string[] }
  | { kind: "import"; program: Program; resources: ResourceRecord[]; hiddenDefaults?: JsonObject }
  /** Reads resources that no stack owns. */
  | { kind: "inspect"; provider: Program["provider"]; resources: ResourceRecord[] }
  | { kind: "drift"; program: Program }
  | { kind: "recover" };

/** The ids that a resource whose creation was never recorded might have. */
export interface Candidates {
  ids: string[];
  /** The run may have ended before the provider tagged it. */
  mayBeUntagged: boolean;
}

export interface EngineTask {
  stack: string;
  passphrase: string;
  /** The same salt must encrypt a saved plan and open it. */
  encryptionSalt?: string;
  goal: Goal;
  /** With a binding the task applies; without, it plans. */
  binding?: PlanBinding;
  /** The steps whose deletion waits for `RunHooks.prepare`. */
  prepared?: Pick<PlanStep, "id" | "name" | "action">[];
  /** The ids of what the cloud deletes with another resource that the plan deletes or replaces. */
  parts?: string[];
  /** The last holder of the stack's lock is known to be dead. */
  breakLock?: boolean;
  /** Before planning, the state takes in what has changed in the cloud. */
  refresh?: boolean;
  /** What the deployment was last known to have. */
  known?: ResourceRecord[];
  /** Inputs that the cloud owns, such as an autoscaler's size. Their values there are neither drift nor undone. */
  cloudOwned?: string[];
  /** Creations that may have begun, although the state has them neither as pending nor as done. */
  possiblyUnrecorded?: PendingOperation[];
  /** For each pending creation, by URN. */
  candidates?: Record<string, Candidates>;
  /** Values that must not appear in anything that the run reports. */
  secrets: string[];
}

export interface StackSummary {
  resources: ResourceRecord[];
  outputs: JsonObject;
}

export interface EngineResult {
  outcome: "succeeded" | "failed" | "cancelled" | "interrupted";
  failure?: Failure;
  planned?: { plan: Plan; binding: PlanBinding };
  /** What exists afterwards. An apply that stopped before it could change anything has none. */
  stack?: StackSummary;
  /** What an inspection read, in the order asked. */
  found?: JsonObject[];
  recovered?: Recovered[];
  drifted?: Drifted[];
  /** The state may lack something that was made. */
  unsettled?: boolean;
  /** An apply stopped with no step done, and no update begun. */
  untouched?: boolean;
  /** It had only begun updates, which the cloud refused, and the cloud shows no trace of them. */
  withoutEffect?: boolean;
}

export function interrupted(message: string, reason: FailureReason = "interrupted"): EngineResult {
  return { outcome: "interrupted", failure: { reason, message } };
}

/** The exit code of a child whose lease ran out. */
export const LEASE_LOST = 75;

export type ToChild =
  | { type: "task"; task: EngineTask; env: Record<string, string> }
  | { type: "cancel" }
  | { type: "prepared"; succeeded: boolean }
  | { type: "lease"; until: number };
export type FromChild =
  | { type: "prepare"; id: string }
  | { type: "event"; event: RunEvent }
  | { type: "result"; result: EngineResult };

export interface EngineSettings {
  cli: string;
  /** Where state is kept, and the keys to it, as the CLI's own variables. */
  backend: Record<string, string>;
  /** Where the CLI keeps provider plugins. */
  pulumiHome: string;
  /** A mirror's address or a folder, in place of each plugin's own server. */
  pluginSource?: string;
  /** The SDKs that a child loads while it waits for its task. */
  sdks?: string[];
}
