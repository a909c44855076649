import type { CloudId } from "@/lib/clouds/registry";
import type { Catalog, Option } from "@/lib/clouds/types";
import type { Program } from "@/lib/engine/program";
import type { ResourceRecord } from "@/lib/engine/types";
import type { Issue } from "@/lib/platform/issues";
import type { Json, JsonObject } from "@/lib/platform/json";
import type { Edit } from "@/lib/spec/edits";
import type { Change, Field } from "@/lib/spec/field";
import type { Reading } from "@/lib/spec/read";
import type { Advisable, FleetPlan } from "./fleet";
import type { PriceItem } from "./price";
import type { ResourceType } from "./resource-type";

/** Which deployment a program is for. */
export interface Target {
  id: string;
  name: string;
  region: string;
  /** Its resources were adopted, so the program may add nothing that they lack. */
  imported?: boolean;
}

/** What a rule may consult beyond the spec. */
export interface CheckContext {
  catalog: Catalog;
  /** What the deployment already has, so that it is not taken for a clash. */
  owned: ResourceRecord[];
  /** The spec that runs now, if any does. */
  running?: JsonObject;
}

export interface DiagramNode {
  /** A key under `diagram` in the blueprint's messages. */
  label: string;
  kind: "area" | "node" | "storage" | "guard";
  detail?: string;
  count?: number | string;
  /** It is used, not created. */
  existing?: boolean;
  spot?: boolean;
  children?: DiagramNode[];
}

export interface ConnectHint {
  /** A key under `connect` in the blueprint's messages. */
  label: string;
  command?: string;
  /** Offers a kubeconfig for this cluster. */
  kubeconfigOf?: string;
  /** That cluster has no public endpoint. */
  privateOnly?: boolean;
  /** Offers to start this blueprint on top of the deployment. */
  next?: string;
}

/** A provider resource that the wizard stands for. A test holds this against the provider's input type. */
export interface Coverage {
  type: string;
  /** Terraform's name for the type. */
  terraform: string;
  /** Input path to the reason why no field offers it. */
  excluded: Record<string, string>;
  /** Input path to the path of its field, where they differ. The empty path is the resource itself. */
  renamed?: Record<string, string>;
  /** Inputs that the cloud never reports and that no hidden field of the same name stands for. */
  unread?: string[];
  /** Inputs that differ between the resources of this type, each with the list field that holds them in order. */
  perResource?: Record<string, string>;
  /** The values under which the blueprint declares this type. */
  given?: JsonObject;
}

/** How something that already exists becomes a deployment. */
export interface Adoption {
  /** The catalog list to pick from. */
  list: string;
  /** What the picked thing consists of, under the program's logical names. */
  resources(picked: Option, catalog: Catalog): ResourceRecord[] | Promise<ResourceRecord[]>;
  /**
   * The values that no input of the same name gives.
   * `main` holds the first resource's properties, and `others` those of the rest.
   */
  spec?(main: JsonObject, others: JsonObject[], catalog: Catalog): JsonObject | Promise<JsonObject>;
  /** The provider's defaults for unset inputs, where neither a read nor a plan shows them. */
  hiddenDefaults?: JsonObject;
}

/** The most that a spec can come to, for the guardrails. */
export interface SpecLimits {
  instanceTypes: string[];
  /** It also lets the cloud pick types by their attributes. */
  anyType?: boolean;
  mostNodes: number;
  /** What it opens to the internet at large: a range, or the field that does it. */
  exposed?: string[];
}

/** A number in the spec that changes in place. */
export interface ScalableSize {
  path: string;
  /** Whose size it is, where there are several of a kind. */
  of?: string;
}

/** Where a property of another tool's file goes. */
export type Move =
  /** It goes to this field of its group. With the empty text, its own properties belong to that group. */
  | string
  /** It says nothing about the spec, so it is skipped without a note. */
  | false
  /** It has no field, and false differs from unset, so any value gets a note. */
  | null
  /** It is replaced by the properties that this function returns. */
  | ((value: Json) => JsonObject);

/** The resources that a file has yet to make, and that no other spec has taken. */
export interface Neighbours {
  /** The properties of the one with this id, if it is of this Terraform type. */
  find(id: Json | undefined, type: string): JsonObject | undefined;
  /** Makes it part of the spec. The notes name its properties other than the `used` ones. */
  take(id: Json | undefined, used: string[]): void;
}

/** How other tools' files become a spec. A property goes to the field of its name, in any spelling. */
export interface Translation {
  /** For the others, by `name` or `parent.name`. */
  moves: Record<string, Move>;
  /**
   * What the provider uses where a file says nothing, by a field's path without row numbers. An optional field needs
   * none, since Slipway leaves it to the provider too. A required field without one becomes a question.
   */
  defaults?: JsonObject;
  /** The values that no property gives, such as the way to log in. What it reads can be a placeholder. */
  implied(values: JsonObject, properties: JsonObject, neighbours: Neighbours): JsonObject;
  /** Terraform's types for the resources that `implied` looks for. */
  neighbours?: string[];
  /** The properties that make a resource of another blueprint, if there are any, and the `rest`. */
  split?(
    properties: JsonObject,
    id: string | undefined,
  ): { type: string; suffix: string; properties: JsonObject; rest: JsonObject } | undefined;
  /** This blueprint's resources in a request or reply of the cloud's own API, by their paths. */
  bodiesIn?(document: JsonObject): Record<string, JsonObject>;
  /** The field that Terraform's `count` goes to. */
  copies?: string;
}

/** Functions that take a `Draft` run as the user types, and see only the fields that are valid so far. */
export interface Essentials<Spec, Draft> {
  cloud: CloudId;
  /** What a change does to a field that does not say. */
  change: Change;
  presets: Record<string, Draft>;
  coverage: Coverage[];
  adoption: Adoption;
  /** Regions to suggest where the cloud lists none. The first is the default. */
  regions?: string[];
  /** The catalog list of the regions that have its service, if not all do. */
  regionList?: string;
  /** Rules across fields that need nothing but the spec. */
  /** `running` is the spec of what exists, unless this one replaces it. */
  rules(spec: Draft, running?: Draft): Issue[];
  price(spec: Draft, catalog: Catalog): PriceItem[] | Promise<PriceItem[]>;
  diagram(spec: Draft): DiagramNode[];
  reach(spec: Draft): SpecLimits;
  /** Nothing for a spec that has no machines of its own. */
  fleet(spec: Draft, resources: ResourceRecord[]): FleetPlan | undefined;
  program(spec: Spec, target: Target): Omit<Program, "provider">;
  /** `login` is the reader's own account in the cluster, if they have one. */
  connect(spec: Draft, outputs: JsonObject, catalog: Catalog, login?: string): Promise<ConnectHint[]>;
}

/** What people work with inside a deployment. `pools` is a cluster whose nodes belong to other deployments. */
export type WorkloadKind = "jobs" | "pods" | "pools" | "group" | "instances";

interface QueueLimit {
  name: string;
  /** The logical name of the resource that it is. */
  resource: string;
  most: number;
  releasesIdle: boolean;
}

/** Something that starts nodes by itself. */
export interface Autoscaler {
  queue?: string;
  /** The sizes that hold it down, and the least that they can be set to. */
  limits: ScalableSize[];
  floor: number;
}

/** What a blueprint may leave out. */
export interface Extras<Draft> {
  workload?: WorkloadKind;
  queues(spec: Draft): QueueLimit[];
  autoscalers(spec: Draft): Autoscaler[];
  /** The line of the price for the nodes that run jobs, are added by hand, or are started and stopped. */
  workerNodes(spec: Draft, queue: string | undefined): PriceItem | undefined;
  /** The field that the provider reads the number of worker nodes into. It must follow when one is added or removed by hand. */
  sizeField(spec: Draft): string | undefined;
  /** Why its owner could not log in to what the spec makes, as keys under `loginGaps` in the messages. */
  loginGaps(spec: Draft): string[];
  /** The ids of the account's readiness checks that the spec depends on, beyond those that every spec does. */
  needs(spec: Draft): string[];
  /** Rules that need the account. That each picked value exists and is in stock is checked for every blueprint. */
  check(spec: Draft, context: CheckContext): Promise<Issue[]>;
  /** Values for empty fields that only the account can tell, such as a zone with stock. */
  suggest(spec: Draft, catalog: Catalog): Promise<Draft>;
  /** What the spec leaves room for, by key under `capacity` in the messages. */
  capacity(spec: Draft, catalog: Catalog): Promise<Record<string, number | undefined>>;
  scalable(spec: Draft): ScalableSize[];
  /**
   * Inputs that the provider reads back as something else than was declared, such as an autoscaler's size. They are no drift.
   * A path into a block counts only while it is unset.
   */
  cloudOwned(spec: Draft): string[];
  /** The field whose rows of key and value become tags in the cloud. It is `tags`, if there is one. */
  tagField?: string;
  advisable?: Advisable<Draft>;
  /** What lives inside these resources and would be deleted with them. */
  occupants(resourceIds: string[], catalog: Catalog): Promise<Option[]>;
  /** The values to start from when this is built on another deployment, given that one's outputs. */
  builtOn(outputs: JsonObject): JsonObject;
  translation?: Translation;
  /** For a blueprint without coverage: the type whose inputs its fields of the same name stand for. */
  mainType?: string;
}

/** A blueprint as the rest of Slipway sees it, with its spec as plain JSON. */
export interface Blueprint extends Essentials<JsonObject, JsonObject>, Extras<JsonObject> {
  /** By type, in the order in which they are made. */
  resourceTypes: Record<string, ResourceType>;
  fields: Record<string, Field>;
  steps: Record<string, Record<string, Field>>;
  /** One more than the number of its migrations. */
  specVersion: number;
  /** A spec that was stored at an earlier version, in today's terms. */
  migrate(spec: JsonObject, version: number): JsonObject;
  /** With the spec that runs, it refuses edits that the cloud would ignore, and only warns of what is wrong in both. */
  read(raw: JsonObject, running?: JsonObject): Reading;
  edits(running: JsonObject, spec: JsonObject): Edit[];
  tags(spec: JsonObject): Record<string, string>;
}
