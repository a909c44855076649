import { compact } from "es-toolkit";
import type * as z from "zod";
import type { SpecLimits } from "@/lib/blueprints/blueprint";
import type { NodeSource } from "@/lib/clouds/monitor";
import { type Declaration, type Program, ref } from "@/lib/engine/program";
import type { ResourceRecord } from "@/lib/engine/types";
import type { Issue } from "@/lib/platform/issues";
import { isObject, type Json, type JsonObject, objectOrEmpty, objectsIn } from "@/lib/platform/json";
import { choice, group, integer, list, text, toggle, token } from "@/lib/spec/controls";
import { is, rare, type Traits, when } from "@/lib/spec/field";
import { onceKnown } from "@/lib/spec/placeholders";
import type { Adoption, ConnectHint, DiagramNode, ScalableSize, Translation } from "../blueprint";
import { type Advisable, type FleetPlan, sourceOf } from "../fleet";
import type { PriceItem } from "../price";
import { groupAutoscalers, mostNodesOf, scalesByItself } from "./elastigroup-scaling";
import { broken, notAbove, notBelow } from "./rules";

// What Spot's Elastigroups have in common, whichever cloud they run in.

export function seconds(options: Traits = rare): z.ZodOptional<z.ZodNumber> {
  return integer({ min: 1, unit: "s", ...options }).optional();
}

export const groupBasics = {
  desiredCapacity: integer({ max: 10_000, initial: 2 }),
  minSize: integer({ max: 10_000, initial: 0 }),
  maxSize: integer({ max: 10_000, initial: 10 }),
  name: text({ ...rare, unique: true }).optional(),
  description: text(rare).optional(),
};

export const shareBy = choice(["percentage", "count"], { initial: "percentage", cards: true });
export const spotShare = when(is("shareBy", "percentage"), integer({ max: 100, unit: "%", initial: 100 }));
export const onDemandCount = when(is("shareBy", "count"), integer({ max: 10_000, initial: 1 }));
export const fallback = toggle({ initial: true });
export const performAt = choice(["always", "timeWindow", "never"], { initial: "always" });
export const keyValue = group({ key: token(), value: text({ max: 16_384 }) });

const DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const MOMENT = `(${DAYS.join("|")}):([01]\\d|2[0-3]):([0-5]\\d)`;
const WINDOW = new RegExp(`^${MOMENT}-${MOMENT}$`);
const MINUTES_PER_WEEK = 7 * 24 * 60;

/** A window may run over the end of the week. */
function minutesOf(window: string): number {
  const [start = 0, end = 0] = window.split("-").map((moment) => {
    const [day = "", hour, minute] = moment.split(":");
    return (DAYS.indexOf(day) * 24 + Number(hour)) * 60 + Number(minute);
  });
  return (end - start + MINUTES_PER_WEEK) % MINUTES_PER_WEEK;
}

export const timeWindows = list(
  token({
    placeholder: "Mon:01:00-Mon:03:00",
    tidy: (typed) =>
      typed
        .replace(/\s/g, "")
        .replace(/[a-z]+/gi, (day) => day.charAt(0).toUpperCase() + day.slice(1).toLowerCase()),
    rules: [
      [WINDOW, "timeWindow"],
      [(window) => minutesOf(window) >= 120, "timeWindowLength"],
    ],
  }),
);

/** What every scaling policy watches. */
export const metric = {
  policyName: text(),
  metricName: token({ placeholder: "CPUUtilization" }),
  namespace: token(),
  dimensions: list(group({ name: token(), value: text().optional() }), rare).optional(),
};
export const operator = choice(["gt", "gte", "lt", "lte"], { initial: "gte" });

interface Sizes {
  desiredCapacity?: number;
  minSize?: number;
  maxSize?: number;
}

export function sizeRules({ desiredCapacity, minSize, maxSize }: Sizes): Issue[] {
  return broken(
    notAbove("minSize", minSize, maxSize),
    notAbove("desiredCapacity", desiredCapacity, maxSize),
    notBelow("desiredCapacity", desiredCapacity, minSize),
  );
}

export function groupDiagram(
  spec: Sizes,
  types: string[] | undefined,
  spot: boolean,
  places: string[] = [],
): DiagramNode[] {
  const instances: DiagramNode = {
    label: "instances",
    kind: "node",
    count: spec.desiredCapacity,
    detail: types?.join(" "),
    spot,
  };
  const areas = places.map((detail): DiagramNode => ({
    label: "place",
    kind: "area",
    detail,
    existing: true,
  }));
  return [
    {
      label: "elastigroup",
      kind: "area",
      detail: `${spec.minSize ?? "?"}–${spec.maxSize ?? "?"}`,
      children: [instances, ...areas],
    },
  ];
}

export function groupProgram(elastigroup: Declaration): Omit<Program, "provider"> {
  return { resources: [elastigroup], outputs: { groupId: ref(elastigroup) } };
}

/** Of the count and the percentage, the provider reads the one that is unset as zero, or for Azure not at all. */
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

/** Where the API's form of a group differs from the provider's in every cloud. */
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

/** Spot goes by the count if both are given. A state has zero for the one that is not. */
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
    /** A request's `group`, or the items of a reply. */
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

export function groupFleet(
  source: NodeSource["kind"],
  resources: ResourceRecord[],
  { desiredCapacity = 0 }: Sizes,
  spotPercentage = 100,
  count?: number,
): FleetPlan {
  return {
    source: sourceOf(source, resources, /^elastigroup$/),
    wanted: desiredCapacity,
    onDemand: (running) => count ?? Math.ceil((running * (100 - spotPercentage)) / 100),
    spotTypes: {},
  };
}

export function groupReach(
  spec: JsonObject,
  types: (string | string[] | undefined)[],
  byAttributes: unknown,
): SpecLimits {
  return {
    instanceTypes: compact(types.flat()),
    anyType: Boolean(byAttributes),
    mostNodes: mostNodesOf(spec),
  };
}

/** Version 1 let the spot share be left out. `share` is what the group then got. */
export function withShare(spec: JsonObject, field: string, share: number): JsonObject {
  return spec.shareBy === "percentage" ? { [field]: share, ...spec } : spec;
}

/** What Elastigroups call by different names in each cloud. */
export interface GroupPurchase extends Sizes {
  spotTypes?: string[];
  onDemandType?: string;
  spotPercentage?: number;
  onDemandCount?: number;
  fallback?: boolean;
}

function onDemandOf({ spotPercentage = 100, onDemandCount }: GroupPurchase, size: number): number {
  return Math.min(size, onDemandCount ?? Math.ceil((size * (100 - spotPercentage)) / 100));
}

/** Where Spot chooses types by their attributes, a price sheet can give one price for `any`. */
export function groupPrice(spec: JsonObject, group: GroupPurchase): PriceItem[] {
  const maxSize = mostNodesOf(spec);
  const { desiredCapacity: size, spotTypes: [first = "any", ...others] = [], onDemandType = first } = group;
  if (size === undefined) return [{ label: "spotInstances" }];
  const [now, most] = [onDemandOf(group, size), onDemandOf(group, maxSize)];
  return [
    {
      label: "spotInstances",
      quantity: size - now,
      most: maxSize - most,
      machine: { instanceType: first, spot: true },
      alternatives: others.map((instanceType) => ({ instanceType, spot: true })),
    },
    { label: "onDemandInstances", quantity: now, most, machine: { instanceType: onDemandType } },
  ].filter((line) => line.quantity > 0 || line.most > 0);
}

/** Spot tells nothing of its markets, so a group is advised from what its own nodes have met, in the zones that it has. */
export function groupAdvice<Draft>(
  purchaseOf: (spec: Draft) => GroupPurchase,
  withPurchase: (spec: Draft, spotTypes: string[], onDemandCount: number) => Draft,
): Advisable<Draft> {
  return {
    ownHistory: true,
    zonesOf: async () => undefined,
    async choiceOf(spec) {
      const group = purchaseOf(spec);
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
      const { minSize = 0, maxSize = 0 } = purchaseOf(spec);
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

export const everyGroup = {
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
