import { compact } from "es-toolkit";
import type { NodeSource } from "@/lib/clouds/monitor";
import type { shapes } from "@/lib/clouds/spot/shapes.generated";
import { type Declaration, type Program, ref } from "@/lib/engine/program";
import type { Issue } from "@/lib/platform/issues";
import { isObject, type Json, type JsonObject, objectOrEmpty, objectsIn } from "@/lib/platform/json";
import { onceKnown } from "@/lib/spec/placeholders";
import type {
  Adoption,
  ConnectHint,
  DiagramNode,
  Essentials,
  Extras,
  ScalableSize,
  Translation,
} from "../blueprint";
import { type Advisable, sourceOf } from "../fleet";
import type { PriceItem } from "../price";
import { resourceTypeIn } from "../resource-type";
import { groupAutoscalers, maxNodesOf, scalesByItself } from "./elastigroup-scaling";
import { notAbove, notBelow } from "./rules";

// Spot's Elastigroups work alike in every cloud, so their blueprints share these members.

/** A group's spec, under one set of names for what each cloud calls differently. */
export interface GroupSpec {
  desiredCapacity?: number;
  minSize?: number;
  maxSize?: number;
  spotTypes?: string[];
  onDemandTypes?: string[];
  /** Spot may also pick types by their attributes. */
  anyType?: boolean;
  spotPercentage?: number;
  onDemandCount?: number;
  fallback?: boolean;
  /** The subnets or zones that the diagram shows. */
  places?: string[];
}

export const spotResourceType = resourceTypeIn<typeof shapes>();

export function sizeRules({ desiredCapacity, minSize, maxSize }: GroupSpec): Issue[] {
  return compact([
    notAbove("minSize", minSize, maxSize),
    notAbove("desiredCapacity", desiredCapacity, maxSize),
    notBelow("desiredCapacity", desiredCapacity, minSize),
  ]);
}

export function groupProgram(elastigroup: Declaration): Omit<Program, "provider"> {
  return { resources: [elastigroup], outputs: { groupId: ref(elastigroup) } };
}

/** The provider reads an unset count or percentage as zero, or for Azure not at all. */
function shareByOf({ ondemandCount, onDemandCount }: JsonObject): string {
  return ondemandCount || Number(onDemandCount ?? -1) >= 0 ? "count" : "percentage";
}

export function groupAdoption(
  list: string,
  type: string,
  more: (properties: JsonObject) => JsonObject = () => ({}),
): Adoption {
  return {
    list,
    resources: ({ value }) => [{ name: "elastigroup", type, id: value }],
    spec: (properties) => ({ shareBy: shareByOf(properties), ...more(properties) }),
  };
}

/** In every cloud, the API's form of a group differs from the provider's in these places. */
const GROUP_MOVES: Translation["moves"] = {
  capacity: "",
  "capacity.target": "desiredCapacity",
  "capacity.minimum": "minSize",
  "capacity.maximum": "maxSize",
  strategy: "",
  compute: "",
  launchSpecification: "",
  scaling: "",
  scheduling: "",
  "scaling.up": "scalingUpPolicies",
  "scaling.down": "scalingDownPolicies",
  tagKey: "key",
  tagValue: "value",
  id: false,
  createdAt: false,
  updatedAt: false,
};

function cloudOfGroup({ compute, resourceGroupName, region }: JsonObject): string {
  const { vmSizes, product, instanceTypes, launchSpecification } = objectOrEmpty(compute);
  if (vmSizes ?? resourceGroupName) return "azure";
  return (product ??
    objectOrEmpty(instanceTypes).spot ??
    objectOrEmpty(launchSpecification).imageId ??
    region)
    ? "aws"
    : "gcp";
}

/** Spot prefers the count to the percentage, but a state has zero for the one that is unset. */
function impliedShare(values: JsonObject): Json {
  const { ondemandCount, onDemandCount: count = ondemandCount } = values;
  const { preemptiblePercentage, spotPercentage: percentage = preemptiblePercentage } = values;
  if (count === undefined) return "percentage";
  return percentage === undefined
    ? "count"
    : onceKnown(count, () => (Number(count) > 0 ? "count" : "percentage"));
}

export function groupTranslation(
  cloud: "aws" | "gcp" | "azure",
  moves: Translation["moves"],
  more: (values: JsonObject) => JsonObject = () => ({}),
): Translation {
  return {
    moves: { ...GROUP_MOVES, ...moves },
    implied: (values) => ({ shareBy: impliedShare(values), ...more(values) }),
    /** A request has one `group`, and a reply has items. */
    bodiesIn({ group, response }) {
      const items = objectsIn(objectOrEmpty(response).items).map((item, index): [string, JsonObject] => [
        `response.items.${index}`,
        item,
      ]);
      const groups: [string, JsonObject][] = isObject(group) ? [["group", group]] : items;
      return Object.fromEntries(groups.filter(([, one]) => cloudOfGroup(one) === cloud));
    },
  };
}

/** Version 1 let the spot share be left out, and the group then got `share`. */
export function withShare(spec: JsonObject, field: string, share: number): JsonObject {
  return spec.shareBy === "percentage" ? { [field]: share, ...spec } : spec;
}

function onDemandTarget({ spotPercentage = 100, onDemandCount }: GroupSpec, size: number): number {
  return onDemandCount ?? Math.ceil((size * (100 - spotPercentage)) / 100);
}

function onDemandOf(group: GroupSpec, size: number): number {
  return Math.min(size, onDemandTarget(group, size));
}

/** Where Spot chooses types by their attributes, a price sheet can give one price for `any`. */
function groupPrice(group: GroupSpec, maxSize: number): PriceItem[] {
  const { desiredCapacity: size, spotTypes: [first = "any", ...others] = [] } = group;
  const [onDemandType = first] = group.onDemandTypes ?? [];
  if (size === undefined) return [{ label: "spotInstances" }];
  const [onDemand, maxOnDemand] = [onDemandOf(group, size), onDemandOf(group, maxSize)];
  return [
    {
      label: "spotInstances",
      quantity: size - onDemand,
      most: maxSize - maxOnDemand,
      machine: { instanceType: first, spot: true },
      alternatives: others.map((instanceType) => ({ instanceType, spot: true })),
    },
    {
      label: "onDemandInstances",
      quantity: onDemand,
      most: maxOnDemand,
      machine: { instanceType: onDemandType },
    },
  ].filter((line) => line.quantity > 0 || line.most > 0);
}

/** Where a new instance can be on demand, it is priced so, because a spot price is no upper bound. */
function newInstance(group: GroupSpec, maxSize: number): PriceItem {
  const spotTypes = group.spotTypes?.length ? group.spotTypes : ["any"];
  const onDemandTypes = group.onDemandTypes?.length ? group.onDemandTypes : spotTypes;
  const onDemand = group.fallback || onDemandOf(group, maxSize) > 0 ? onDemandTypes : [];
  const [machine, ...alternatives] = [
    ...onDemand.map((instanceType) => ({ instanceType })),
    ...spotTypes.map((instanceType) => ({ instanceType, spot: true })),
  ];
  return { label: "instances", machine, alternatives };
}

/** Spot has no market data, so a group is advised from its own nodes' history, in its own zones. */
function groupAdvice<Draft>(
  groupOf: (spec: Draft) => GroupSpec,
  withPurchase: (spec: Draft, spotTypes: string[], onDemandCount: number) => Draft,
): Advisable<Draft> {
  return {
    ownHistory: true,
    zonesOf: async () => undefined,
    async choiceOf(spec) {
      const group = groupOf(spec);
      const nodes = Math.max(1, group.desiredCapacity ?? 0);
      return (
        group.spotTypes && {
          nodes,
          choice: {
            instanceTypes: group.spotTypes,
            zones: [],
            base: onDemandOf(group, nodes),
            noFallback: !group.fallback,
          },
        }
      );
    },
    async apply(spec, { instanceTypes, base }, nodes) {
      const { minSize = 0, maxSize = 0 } = groupOf(spec);
      return {
        ...withPurchase(spec, instanceTypes, base),
        shareBy: "count",
        desiredCapacity: nodes,
        minSize: Math.min(minSize, nodes),
        maxSize: Math.max(maxSize, nodes),
      };
    },
  };
}

function groupDiagram(group: GroupSpec): DiagramNode[] {
  const { desiredCapacity: count, minSize = "?", maxSize = "?", places = [] } = group;
  const children: DiagramNode[] = [
    {
      label: "instances",
      kind: "node",
      count,
      detail: group.spotTypes?.join(" "),
      spot: group.spotPercentage !== 0,
    },
    ...places.map((detail): DiagramNode => ({ label: "place", kind: "area", detail, existing: true })),
  ];
  return [{ label: "elastigroup", kind: "area", detail: `${minSize}–${maxSize}`, children }];
}

/** Builds the blueprint members that follow from a `GroupSpec`. `withPurchase` applies advice to a spec. */
export function groupMembers<Draft extends JsonObject>(
  source: NodeSource["kind"],
  groupOf: (spec: Draft) => GroupSpec,
  withPurchase: (spec: Draft, spotTypes: string[], onDemandCount: number) => Draft,
): Pick<
  Essentials<never, Draft> & Extras<Draft>,
  "price" | "diagram" | "advisable" | "limits" | "fleet" | "workerNodes"
> {
  return {
    price: (spec) => groupPrice(groupOf(spec), maxNodesOf(spec)),
    workerNodes: (spec) => newInstance(groupOf(spec), maxNodesOf(spec)),
    diagram: (spec) => groupDiagram(groupOf(spec)),
    advisable: groupAdvice(groupOf, withPurchase),
    limits(spec) {
      const { onDemandTypes = [], spotTypes = [], anyType } = groupOf(spec);
      return { instanceTypes: [...onDemandTypes, ...spotTypes], anyType, maxNodes: maxNodesOf(spec) };
    },
    fleet: (spec, resources) => ({
      source: sourceOf(source, resources, /^elastigroup$/),
      wanted: groupOf(spec).desiredCapacity ?? 0,
      onDemand: (running) => onDemandTarget(groupOf(spec), running),
      spotTypes: {},
    }),
  };
}

export const groupDefaults = {
  cloud: "spot",
  workload: "group",
  change: "update",
  // Spot launches later instances from a changed group, and leaves those that run.
  changeByStep: { machines: "newNodes", network: "newNodes", disks: "newNodes" },

  scalable: (): ScalableSize[] => ["desiredCapacity", "minSize", "maxSize"].map((path) => ({ path })),
  autoscalers: groupAutoscalers,
  cloudOwned: (spec: JsonObject): string[] => [
    ...(scalesByItself(spec) ? ["desiredCapacity"] : []),
    ...(spec.scheduledTasks || spec.schedulingTasks ? ["minSize", "maxSize"] : []),
    // The provider reads neither a log bucket nor the periods of a policy with steps.
    ...(spec.logging ? ["logging"] : []),
    ...["scalingUpPolicies", "scalingDownPolicies"].filter((name) =>
      objectsIn(spec[name]).some((policy) => policy.stepAdjustments),
    ),
  ],
  connect: async (): Promise<ConnectHint[]> => [{ label: "spotConsole" }],
} as const;
