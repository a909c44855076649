import type { Problem } from "@/lib/platform/errors";
import type { Issue } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";
import type { PendingOperation } from "./internals/state-format";
import type { Program } from "./program";

export type Action = "create" | "update" | "replace" | "delete" | "import" | "same";

/** A plan shows either a value or the reason why it is hidden. */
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

/** A preparation is the part of a deletion that a provider leaves undone, so Slipway does it first. */
export type Preparation = "empty" | "uninstall";

export interface PlanStep extends ResourceName {
  action: Action;
  id?: string;
  /** In a replacement, the old resource is deleted before the new one is made. */
  deleteFirst: boolean;
  preparation?: Preparation;
  broken?: boolean;
  /** The cloud no longer has the resource. This is checked only for those with deletion protection. */
  gone?: boolean;
  changes: PropertyChange[];
}

export interface Plan {
  steps: PlanStep[];
  /** A killed engine began these operations and never recorded them. They may have happened in the cloud. */
  unrecorded: ResourceName[];
}

export interface ResourceRecord extends ResourceName {
  id: string;
  /** The resource's creation failed after the cloud had given it this id. */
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
  /** This says what stood in the way of a `blocked` run. */
  problem?: Problem;
}

/** Says what became of an operation that a killed engine left pending. */
export interface Recovered extends ResourceName {
  operation: string;
  outcome: "adopted" | "neverMade" | "ambiguous" | "read" | "gone";
  ids: string[];
}

/** In each change, `before` is the cloud's value and `after` the program's. */
export interface Drifted extends ResourceName {
  missing: boolean;
  changes: PropertyChange[];
  /** These are the cloud's values, without secrets. */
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
      /** The queue had this many nodes when its emptying started. */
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

/** A binding makes an apply do exactly what was confirmed, or nothing. */
export interface PlanBinding {
  stateDigest: string;
  /** A destroy has no saved plan, because the state alone decides what it does. */
  savedPlan?: string;
  /** The plan deletes or replaces the resources with these ids. */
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

/** A resource whose creation was never recorded might have one of these ids. */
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
  /** The task plans on a scratch stack with this checkpoint, and never opens the deployment's own. */
  copyOf?: string;
  /** With a binding the task applies; without, it plans. */
  binding?: PlanBinding;
  /** The deletions of these steps wait for `RunHooks.prepare`. */
  prepared?: Pick<PlanStep, "id" | "name" | "action">[];
  /** The cloud deletes these ids together with another resource that the plan deletes or replaces. */
  parts?: string[];
  /** The engine that last took the stack's lock is known to be dead. */
  breakLock?: boolean;
  /** Before planning, the state takes in what has changed in the cloud. */
  refresh?: boolean;
  /** The deployment was last known to have these resources. */
  known?: ResourceRecord[];
  /** The cloud owns these inputs, such as an autoscaler's size, so their values are neither drift nor undone. */
  cloudOwned?: string[];
  /** These creations may have begun, although the state has them neither as pending nor as done. */
  possiblyUnrecorded?: PendingOperation[];
  /** Maps the URN of each pending creation to its candidates. */
  candidates?: Record<string, Candidates>;
  /** These values must not appear in anything that the run reports. */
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
  /** This is what exists afterwards. It is absent if an apply stopped before it could change anything. */
  stack?: StackSummary;
  /** An inspection read these properties, in the order asked. */
  found?: JsonObject[];
  recovered?: Recovered[];
  drifted?: Drifted[];
  /** The state may lack something that was made. */
  unsettled?: boolean;
  /** An apply stopped with no step done, and no update begun. */
  untouched?: boolean;
  /** The apply had only begun updates, which the cloud refused and shows no trace of. */
  withoutEffect?: boolean;
}

export function interrupted(message: string, reason: FailureReason = "interrupted"): EngineResult {
  return { outcome: "interrupted", failure: { reason, message } };
}

/** A child exits with this code when its lease has run out. */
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
  /** These variables tell the CLI where the state is kept, and give it the keys. */
  backend: Record<string, string>;
  /** The CLI keeps provider plugins in this folder. */
  pulumiHome: string;
  /** This mirror or folder takes the place of each plugin's own server. */
  pluginSource?: string;
  /** A child loads these SDKs while it waits for its task. */
  sdks?: string[];
}
