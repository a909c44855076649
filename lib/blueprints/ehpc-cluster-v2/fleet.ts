import { mapValues, pick, sumBy, uniq } from "es-toolkit";
import { isSpot } from "@/lib/clouds/billing";
import type { ResourceRecord } from "@/lib/engine/types";
import { type Advisable, type FleetPlan, limitsOf, limitText, sourceOf, spotTypeOf } from "../fleet";
import { machinesOf } from "./machines";
import type { Draft, Machine, Queue } from "./spec";

/** The advisor's on-demand base is a queue of its own. */
const BASE_QUEUE = "base";

function isSpotQueue({ computeNodes }: Queue): boolean {
  return isSpot(computeNodes?.[0]?.spotStrategy);
}

function spotTypesOf(machines: Machine[]): FleetPlan["spotTypes"] {
  return Object.assign(
    {},
    ...machines.map((machine) =>
      spotTypeOf(machine.instanceType, machine.spotStrategy, machine.spotPriceLimit),
    ),
  );
}

export function fleet(spec: Draft, resources: ResourceRecord[]): FleetPlan {
  const { queues = [], loginNode } = spec;
  const services = loginNode ? 2 : 1;
  return {
    source: sourceOf("ehpcV2", resources, /^cluster$/),
    place: { zoneId: spec.zoneId ?? "" },
    wanted: services + sumBy(queues, ({ minCount }) => minCount),
    onDemand: (running) =>
      queues.some(isSpotQueue)
        ? services + sumBy(queues, (queue) => (isSpotQueue(queue) ? 0 : queue.maxCount))
        : running,
    spotTypes: spotTypesOf(machinesOf(spec).map(([, machine]) => machine)),
  };
}

/** Picks the named queue, or else the first spot queue, or else the first that is not the base. */
function advisedQueue({ queues = [] }: Draft, name?: string): Queue | undefined {
  return (
    queues.find(({ queueName }) => queueName === name) ??
    queues.find(isSpotQueue) ??
    queues.find(({ queueName }) => queueName !== BASE_QUEUE)
  );
}

function baseNameOf(spec: Draft, queue: Queue): string {
  return queue === advisedQueue(spec) ? BASE_QUEUE : `${BASE_QUEUE}${queue.queueName}`.slice(0, 15);
}

export const advisable: Advisable<Draft> = {
  oneZone: true,

  queues: ({ queues = [] }) =>
    queues.map(({ queueName }) => queueName).filter((name) => !name.startsWith(BASE_QUEUE)),
  async choiceOf(spec, _catalog, name) {
    const queue = advisedQueue(spec, name);
    if (!queue?.computeNodes || !spec.zoneId) return undefined;
    const base =
      spec.queues?.find((other) => other !== queue && other.queueName === baseNameOf(spec, queue))
        ?.minCount ?? 0;
    const nodes = Math.max(1, queue.maxCount + base);
    return {
      nodes,
      choice: {
        instanceTypes: uniq(queue.computeNodes.map(({ instanceType }) => instanceType)),
        zones: [spec.zoneId],
        base: isSpotQueue(queue) ? base : nodes,
        limits: mapValues(limitsOf(spotTypesOf(queue.computeNodes)), Number),
        noFallback: queue.computeNodes.every(({ spotStrategy }) => isSpot(spotStrategy)),
      },
    };
  },

  zonesOf: async ({ zoneId }) => (zoneId ? [zoneId] : undefined),

  async apply(spec, choice, nodes, _catalog, name) {
    const queue = advisedQueue(spec, name);
    const [model] = queue?.computeNodes ?? [];
    if (!queue || !model) return {};
    const machine = pick(model, ["enableHt", "systemDisk", "imageId"]);
    const spot = choice.instanceTypes.map((instanceType): Machine => ({
      ...machine,
      instanceType,
      spotStrategy: "SpotWithPriceLimit",
      spotPriceLimit: limitText(choice, instanceType),
    }));
    const onDemand = choice.instanceTypes
      .slice(0, 1)
      .map((instanceType): Machine => ({ ...machine, instanceType, spotStrategy: "NoSpot" }));
    const maxCount = nodes - choice.base;
    // E-HPC tries a queue's machines in order, so the last one is its fallback.
    const advised = {
      ...queue,
      minCount: Math.min(queue.minCount, maxCount),
      maxCount,
      computeNodes: [...spot, ...onDemand],
    };
    const base = {
      queueName: baseNameOf(spec, queue),
      minCount: choice.base,
      maxCount: choice.base,
      enableScaleOut: true,
      enableScaleIn: true,
      computeNodes: onDemand,
    };
    const others = (spec.queues ?? []).filter(
      (other) => other === queue || other.queueName !== base.queueName,
    );
    return {
      zoneId: choice.zones[0],
      queues: [
        ...others.map((other) => (other === queue ? advised : other)),
        ...(choice.base > 0 ? [base] : []),
      ],
    };
  },
};
