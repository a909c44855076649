import type { SchedulerKind } from "@/lib/batch/request";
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

/** A program is built for one deployment, its target. */
export interface Target {
  id: string;
  name: string;
  region: string;
  /** The deployment was imported, so the program may add nothing that its resources lack. */
  imported?: boolean;
}

export interface CheckContext {
  catalog: Catalog;
  /** The deployment's own resources must not count as conflicts. */
  owned: ResourceRecord[];
  /** The applied spec is absent for a new deployment. */
  running?: JsonObject;
}

export interface DiagramNode {
  /** The label is a key under `diagram` in the blueprint's messages. */
  label: string;
  kind: "area" | "node" | "storage" | "guard";
  detail?: string;
  count?: number | string;
  /** The deployment uses this resource but does not create it. */
  existing?: boolean;
  spot?: boolean;
  children?: DiagramNode[];
}

export interface ConnectHint {
  /** The label is a key under `connect` in the blueprint's messages. */
  label: string;
  command?: string;
  /** The page offers a kubeconfig for the cluster with this id. */
  kubeconfigOf?: string;
  /** The kubeconfig's cluster has no public endpoint. */
  privateOnly?: boolean;
  /** The page offers to start this blueprint on top of the deployment. */
  next?: string;
}

/** Says how the fields cover a provider resource. A test checks this against the provider's inputs. */
export interface Coverage {
  type: string;
  terraform: string;
  /** Each input that has no field is listed by its path, with the reason. */
  excluded: Record<string, string>;
  /** Maps an input's path to its field's path, where they differ. The empty path is the resource itself. */
  renamed?: Record<string, string>;
  /** The cloud never reports these inputs, and no `unread` field has their name. */
  unread?: string[];
  /** These inputs differ between the resources of the type. Each maps to the list field that holds them. */
  perResource?: Record<string, string>;
  /** The blueprint declares this type when the spec has these values. */
  given?: JsonObject;
}

/** Says how an existing resource is imported as a deployment. */
export interface Adoption {
  /** The user picks the resource from this catalog list. */
  list: string;
  /** Lists the resources to import, under the program's logical names. */
  resources(picked: Option, catalog: Catalog): ResourceRecord[] | Promise<ResourceRecord[]>;
  /** Gives the values that no input of the same name does. `main` is the first of `resources`. */
  spec?(main: JsonObject, others: JsonObject[], catalog: Catalog): JsonObject | Promise<JsonObject>;
  /** The provider has these defaults for unset inputs, but neither a read nor a plan shows them. */
  hiddenDefaults?: JsonObject;
}

/** The guardrails judge a spec by the most that it can grow to. */
export interface SpecLimits {
  instanceTypes: string[];
  /** The spec also lets the cloud pick types by their attributes. */
  anyType?: boolean;
  maxNodes: number;
  /** Lists the ranges, or the fields, that open the deployment to the internet. */
  exposed?: string[];
}

/** A scalable size is a number in the spec that can change in place. */
export interface ScalableSize {
  path: string;
  /** Names the queue or policy that the size belongs to, where a spec has several. */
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

/** Neighbours are the resources that a file has yet to create, and that no other spec has taken. */
export interface Neighbours {
  /** Gives the properties of the resource with this id, if it has this Terraform type. */
  find(id: Json | undefined, type: string): JsonObject | undefined;
  /** Makes the resource part of the spec. Each property that is not in `used` gets a note. */
  take(id: Json | undefined, used: string[]): void;
}

/** Says how other tools' files become a spec. A property goes to the field of its name, in any spelling. */
export interface Translation {
  /** Places the properties that match no field. A key is `name` or `parent.name`. */
  moves: Record<string, Move>;
  /**
   * The provider uses these values where a file sets none. A key is a field's path without row numbers. An
   * optional field needs no default, and a required field without one becomes a question.
   */
  defaults?: JsonObject;
  /** Infers the values that no property gives, such as the login method. It may read placeholders. */
  implied(values: JsonObject, properties: JsonObject, neighbours: Neighbours): JsonObject;
  /** `implied` looks for resources of these Terraform types. */
  neighbours?: string[];
  /** Splits off the properties, if any, that make a resource of another blueprint. */
  split?(
    properties: JsonObject,
    id: string | undefined,
  ): { type: string; suffix: string; properties: JsonObject; rest: JsonObject } | undefined;
  /** Finds this blueprint's resources in a request or reply of the cloud's API, by their paths. */
  bodiesIn?(document: JsonObject): Record<string, JsonObject>;
  /** Terraform's `count` goes to this field. */
  copies?: string;
}

/** Functions that take a `Draft` run as the user types, and see only the fields that are valid so far. */
export interface Essentials<Spec, Draft> {
  cloud: CloudId;
  /** This is what an edit does to a field that has no `change` of its own. */
  change: Change;
  presets: Record<string, Draft>;
  coverage: Coverage[];
  adoption: Adoption;
  /** The wizard suggests these regions where the cloud lists none. The first is the default. */
  regions?: string[];
  /** If only some regions have the service, this catalog list names them. */
  regionList?: string;
  /** Checks rules across fields. `running` is the applied spec, unless this spec replaces the resource. */
  rules(spec: Draft, running?: Draft): Issue[];
  price(spec: Draft, catalog: Catalog): PriceItem[] | Promise<PriceItem[]>;
  diagram(spec: Draft): DiagramNode[];
  limits(spec: Draft): SpecLimits;
  /** A spec with no machines of its own has no fleet. */
  fleet(spec: Draft, resources: ResourceRecord[]): FleetPlan | undefined;
  program(spec: Spec, target: Target): Omit<Program, "provider">;
  /** `login` is the user's own account in the cluster, if they have one. */
  connect(spec: Draft, outputs: JsonObject, catalog: Catalog, login?: string): Promise<ConnectHint[]>;
}

/** Says what people work with in a deployment. With `pools`, the nodes belong to other deployments. */
export type WorkloadKind = "jobs" | "pods" | "pools" | "group" | "instances";

interface QueueLimit {
  name: string;
  /** This is the logical name of the queue's resource. */
  resource: string;
  most: number;
  releasesIdle: boolean;
}

export interface WorkerType {
  instanceType: string;
  /** Without hyper-threading, a node offers half of the cores that its type lists. */
  hyperThreading: boolean;
}

/** An autoscaler starts nodes by itself, so a budget must be able to limit it. */
export interface Autoscaler {
  queue?: string;
  /** These sizes limit the autoscaler. None may be set below `floor`. */
  limits: ScalableSize[];
  floor: number;
}

/** A blueprint may leave these members out. */
export interface Extras<Draft> {
  workload?: WorkloadKind;
  queues(spec: Draft): QueueLimit[];
  autoscalers(spec: Draft): Autoscaler[];
  /** Gives the price line of the nodes that run jobs, are added by hand, or are started and stopped. */
  workerNodes(spec: Draft, queue: string | undefined): PriceItem | undefined;
  /** Gives the fields to change so that the control plane, and only that, gets this version. */
  upgradedTo?(spec: Draft, version: string): Draft;
  /** Gives the fields to change so that the nodes are bought by the month, if the spec allows that. */
  subscribed?(spec: Draft): Draft | undefined;
  scheduler(spec: Draft): SchedulerKind;
  /** Lists the types that a queue's new nodes can have. */
  workerTypes(spec: Draft, queue: string): WorkerType[];
  /** Asks the cloud for the node that people sign in to. Its facts are `publicIp` and `privateIp`. */
  loginNode(spec: Draft, outputs: JsonObject, catalog: Catalog): Promise<Option | undefined>;
  /** This field names the software that a new cluster starts with. */
  softwareField?: string;
  /** The provider reads the worker count into this field, so it must follow manual additions and removals. */
  sizeField(spec: Draft): string | undefined;
  /** Says why the owner could not log in, as keys under `loginGaps` in the messages. */
  loginGaps(spec: Draft): string[];
  /** Lists the ids of the readiness checks that this spec needs, beyond those that every spec needs. */
  needs(spec: Draft): string[];
  /** Checks rules that need the account. Slipway itself checks that picked values exist and are in stock. */
  check(spec: Draft, context: CheckContext): Promise<Issue[]>;
  /** Fills empty fields with values that only the account knows, such as a zone with stock. */
  suggest(spec: Draft, catalog: Catalog): Promise<Draft>;
  /** Says how much the spec leaves room for, by key under `capacity` in the messages. */
  capacity(spec: Draft, catalog: Catalog): Promise<Record<string, number | undefined>>;
  scalable(spec: Draft): ScalableSize[];
  /**
   * Lists inputs whose recorded value may differ from the declared one without being drift, such as an
   * autoscaler's size. A path into a block counts only while the spec leaves it unset.
   */
  cloudOwned(spec: Draft): string[];
  /** This field's rows become tags in the cloud. The default is `tags`. */
  tagField?: string;
  advisable?: Advisable<Draft>;
  /** Lists what lives inside these resources and would be deleted with them. */
  occupants(resourceIds: string[], catalog: Catalog): Promise<Option[]>;
  /** Gives the values to start from on top of another deployment, from that deployment's outputs. */
  builtOn(outputs: JsonObject): JsonObject;
  translation?: Translation;
  /** In a blueprint without `coverage`, the fields stand for this type's inputs of the same name. */
  mainType?: string;
}

/** The rest of Slipway sees a blueprint with its spec as plain JSON. */
export interface Blueprint extends Essentials<JsonObject, JsonObject>, Extras<JsonObject> {
  /** The types are in the order in which they are created. */
  resourceTypes: Record<string, ResourceType>;
  fields: Record<string, Field>;
  steps: Record<string, Record<string, Field>>;
  /** The version is one more than the number of migrations. */
  specVersion: number;
  /** Brings a spec that was stored at an earlier version up to date. */
  migrate(spec: JsonObject, version: number): JsonObject;
  /** Given the running spec, this refuses edits that the cloud would ignore, and only warns of old faults. */
  read(raw: JsonObject, running?: JsonObject): Reading;
  edits(running: JsonObject, spec: JsonObject): Edit[];
  tags(spec: JsonObject): Record<string, string>;
}
