import { isSpot } from "@/lib/clouds/billing";
import type { QuoteRequest } from "@/lib/clouds/types";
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

/** A queue is priced as its first instance type, which E-HPC tries first. */
export function nodeRoles({ managerNode, loginNode, queues = [], zoneId }: Draft): PriceItem[] {
  return [
    ...queues.map(
      ({ queueName, minCount, maxCount, initialCount = 0, enableScaleOut, computeNodes: [node] = [] }) => ({
        label: "queue",
        name: queueName,
        quantity: Math.max(minCount, initialCount),
        most: enableScaleOut ? maxCount : undefined,
        machine: node && requestOf(node, zoneId),
      }),
    ),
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
