import { isSpot } from "@/lib/clouds/billing";
import type { Catalog, QuoteRequest } from "@/lib/clouds/types";
import type { PriceItem } from "../price";
import { LOGIN_DISK, protectedHoursOf } from "./program";
import type { Draft, Machine } from "./spec";

export function requestOf(machine: Machine, zoneId: string | undefined): QuoteRequest {
  const { instanceType, spotStrategy, systemDisk, periodUnit, period } = machine;
  return {
    instanceType,
    zoneId,
    systemDisk,
    spot: isSpot(spotStrategy),
    protectedHours: protectedHoursOf(machine),
    term: periodUnit && period ? { unit: periodUnit, count: period } : undefined,
  };
}

/** Every machine that the spec names, with the path of its fields. */
export function machinesOf({
  managerNode,
  loginNode,
  queues = [],
}: Draft): [path: string, machine: Machine][] {
  const machines = queues.flatMap(({ computeNodes = [] }, queue) =>
    computeNodes.map((node, index): [string, Machine] => [`queues.${queue}.computeNodes.${index}`, node]),
  );
  if (managerNode) machines.push(["managerNode", managerNode]);
  if (loginNode)
    machines.push(["loginNode", { instanceType: loginNode.instanceType, systemDisk: LOGIN_DISK }]);
  return machines;
}

/** The nodes at a queue's creation go once they are idle, unless it releases none or they are on subscription. */
function steadyCount(
  {
    minCount,
    maxCount,
    initialCount = 0,
    enableScaleIn,
    computeNodes = [],
  }: NonNullable<Draft["queues"]>[number],
  spec: Draft,
): number {
  const released =
    enableScaleIn && spec.enableScaleIn !== false && computeNodes[0]?.instanceChargeType !== "PrePaid";
  return released ? minCount : Math.max(minCount, Math.min(initialCount, maxCount));
}

/** A queue is priced as its first instance type, which E-HPC tries first, and at full scale as its dearest. */
export function nodeRoles(spec: Draft): PriceItem[] {
  const { managerNode, loginNode, queues = [], zoneId } = spec;
  return [
    ...queues.map((queue) => {
      const {
        queueName,
        maxCount,
        initialCount = 0,
        enableScaleOut,
        computeNodes: [node, ...others] = [],
      } = queue;
      const [quantity, atFirst] = [steadyCount(queue, spec), Math.min(initialCount, maxCount)];
      return {
        label: "queue",
        name: queueName,
        quantity,
        most: enableScaleOut ? maxCount : atFirst > quantity ? atFirst : undefined,
        machine: node && requestOf(node, zoneId),
        alternatives: others.map((other) => requestOf(other, zoneId)),
        resources: [`queue-${queueName}`],
      };
    }),
    { label: "manager", quantity: 1, machine: managerNode && requestOf(managerNode, zoneId) },
    ...(loginNode
      ? [
          {
            label: "login",
            quantity: 1,
            machine: { instanceType: loginNode.instanceType, zoneId, systemDisk: LOGIN_DISK },
          },
        ]
      : []),
  ];
}

/** The cloud never reports a cluster's addons, so an imported spec lacks its login node. */
export async function importedLoginNode(
  { clusterName, zoneId }: Draft,
  catalog: Catalog,
): Promise<PriceItem[]> {
  const [cluster, namesake] = (await catalog.list({ list: "ehpcV2Clusters" })).filter(
    ({ label }) => label === clusterName,
  );
  if (!cluster || namesake) return [{ label: "login" }];
  if (!cluster.facts?.loginInstanceId) return [];
  const [node] = await catalog.list({
    list: "instance",
    params: { instanceId: String(cluster.facts.loginInstanceId) },
  });
  const instanceType = node?.facts?.instanceType;
  return [
    {
      label: "login",
      quantity: 1,
      machine: instanceType
        ? { instanceType: String(instanceType), zoneId, systemDisk: LOGIN_DISK }
        : undefined,
    },
  ];
}
