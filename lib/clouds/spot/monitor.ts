import { compact, uniq } from "es-toolkit";
import * as z from "zod";
import { shiftDay, startOf } from "@/lib/platform/calendar";
import { isAppError } from "@/lib/platform/errors";
import { isKeyOf } from "@/lib/platform/json";
import { total } from "@/lib/platform/money";
import { pathSafe } from "../calls";
import type { BillLine, CloudNode, Monitor, NodeSource, Period } from "../monitor";
import { Group, GROUP_PATHS, type SpotApi, THROTTLED } from "./api";

const Text = z.string();
const Created = z.coerce.date();

function node(id: string, instanceType: string, zone: string, spot: boolean, startedAt: Date): CloudNode {
  return { id, name: id, instanceType, zone, billing: spot ? "spot" : "onDemand", service: false, startedAt };
}

/** Reads the running nodes from a group's status, which has another form in each cloud. */
const STATUS: Record<keyof typeof GROUP_PATHS, z.ZodType<CloudNode[]>> = {
  awsGroup: z
    .object({
      instanceId: Text.nullish(),
      instanceType: Text.nullish(),
      availabilityZone: Text.nullish(),
      spotInstanceRequestId: Text.nullish(),
      createdAt: Created,
    })
    // A request that is still open has no instance yet.
    .transform(
      ({ instanceId: id, instanceType, availabilityZone: zone, spotInstanceRequestId, createdAt }) =>
        id ? [node(id, instanceType ?? "", zone ?? "", Boolean(spotInstanceRequestId), createdAt)] : [],
    ),
  gcpGroup: z
    .object({ instanceName: Text, machineType: Text, zone: Text, lifeCycle: Text, createdAt: Created })
    .transform((one) => [
      node(one.instanceName, one.machineType, one.zone, /spot|preempt/i.test(one.lifeCycle), one.createdAt),
    ]),
  azureGroup: z
    .object({
      vms: z
        .array(z.object({ vmName: Text, vmSize: Text, region: Text, lifeCycle: Text, createdAt: Created }))
        .default([]),
    })
    .transform(({ vms }) =>
      vms.map((one) => node(one.vmName, one.vmSize, one.region, /spot/i.test(one.lifeCycle), one.createdAt)),
    ),
};

const Entry = z
  .object({
    createdAt: Created,
    message: Text.optional(),
    eventType: Text.optional(),
    subEvents: z.array(z.object({ type: Text })).catch([]),
  })
  .transform(({ createdAt, message, eventType, subEvents }) => ({
    at: createdAt.toISOString(),
    text: message ?? compact([eventType, uniq(subEvents.map(({ type }) => type)).join(", ")]).join(": "),
  }));

const Costs = z.object({ costs: z.object({ actual: z.number(), potential: z.number() }) });

/** AWS's plain `costs` leaves out on-demand instances. An Azure group has no costs of its own. */
const BILLED = [
  { path: GROUP_PATHS.awsGroup, costs: "costs/detailed" },
  { path: GROUP_PATHS.gcpGroup, costs: "costs" },
];

/** These errors concern the whole account, so they end the bill instead of skipping one group. */
const ACCOUNT_WIDE_ERRORS = [THROTTLED, "Unreachable", "ServiceUnavailable", "UNAUTHORIZED"];

export function groupEndpoint({ kind, ids }: NodeSource): { path: string; status: z.ZodType<CloudNode[]> } {
  if (!isKeyOf(GROUP_PATHS, kind)) throw new Error(`Spot has no ${kind}`);
  return { path: `${GROUP_PATHS[kind]}/${pathSafe(ids[0])}`, status: STATUS[kind] };
}

export function spotMonitor(items: SpotApi, accountId: string): Monitor {
  const during = ({ from, to }: Period): Record<string, string> => ({
    accountId,
    fromDate: from.toISOString(),
    toDate: to.toISOString(),
  });

  async function lineOf(group: z.infer<typeof Group>, path: string, period: Period): Promise<BillLine> {
    const costs = (await items(path, during(period), Costs)).map((item) => item.costs);
    return {
      resourceId: group.id,
      name: group.name ?? "",
      product: "elastigroup",
      // Spot's API names no currency, and its console shows US dollars.
      currency: "USD",
      amount: total(costs.map(({ actual }) => actual)),
      saved: total(costs.flatMap(({ actual, potential }) => [potential, -actual])),
      oneOff: false,
      tags: {},
    };
  }

  return {
    omitsDeleted: true,

    async bill(day, onFault) {
      const period = { from: startOf(day), to: startOf(shiftDay(day, 1)) };
      const skip = (error: unknown): [] => {
        if (!isAppError(error) || ACCOUNT_WIDE_ERRORS.includes(String(error.problem.params?.code)))
          throw error;
        onFault(error.problem);
        return [];
      };
      const lines = BILLED.map(async ({ path, costs }) => {
        const groups = await items(path, { accountId }, Group).catch(skip);
        const own = groups
          .filter(({ createdAt }) => !createdAt || createdAt < period.to)
          .map(async (group) => lineOf(group, `${path}/${pathSafe(group.id)}/${costs}`, period).catch(skip));
        return (await Promise.all(own)).flat();
      });
      return (await Promise.all(lines)).flat();
    },

    region: () => ({
      async fleet(source) {
        const { path, status } = groupEndpoint(source);
        const [[group], nodes] = await Promise.all([
          items(path, { accountId }, Group),
          items(`${path}/status`, { accountId }, status),
        ]);
        // A target in weights says nothing of the number of nodes.
        return {
          nodes: nodes.flat(),
          wanted: group?.capacity?.unit === "weight" ? nodes.flat().length : group?.capacity?.target,
        };
      },
      activity(source, period) {
        const log = source.kind === "azureGroup" ? "logs" : "events";
        return items(`${groupEndpoint(source).path}/${log}`, during(period), Entry);
      },
    }),
  };
}
