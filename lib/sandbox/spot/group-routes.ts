import { round, sumBy, uniq } from "es-toolkit";
import type { Json, JsonObject } from "@/lib/platform/json";
import { type Charge, chargesBetween } from "../fleet/charges";
import { machinesOf, runningIn } from "../fleet/machines";
import type { Machine } from "../machine";
import { required } from "../paging";
import { Place, type Resource } from "../tenant";
import { AWS_GROUP, AZURE_GROUP, GCP_GROUP } from "./package";

type Route = (group: Resource, place: Place, query: URLSearchParams) => Json[];

function nodesOf(group: Resource, place: Place): (Machine & { createdAt: string; spot: boolean })[] {
  return runningIn(place)
    .filter(({ owner }) => owner === group.id)
    .map((machine) => ({
      ...machine,
      createdAt: new Date(machine.startedAt).toISOString(),
      spot: machine.billing === "spot",
    }));
}

function periodOf(query: URLSearchParams): [Date, Date] {
  const params = Object.fromEntries(query);
  return [new Date(required(params, "fromDate")), new Date(required(params, "toDate"))];
}

function chargesOf(group: Resource, { tenant }: Place, query: URLSearchParams): Charge[] {
  return chargesBetween(tenant, ...periodOf(query)).filter(({ machine }) => machine.owner === group.id);
}

function costsOf(charges: Charge[]): JsonObject {
  const total = (key: "amount" | "onDemand"): number =>
    round(
      sumBy(charges, (charge) => charge[key]),
      4,
    );
  return { costs: { actual: total("amount"), potential: total("onDemand") } };
}

function launches(group: Resource, { tenant }: Place, query: URLSearchParams): string[] {
  const [from] = periodOf(query);
  const machines = machinesOf(tenant).filter(
    ({ owner, startedAt }) => owner === group.id && startedAt >= +from,
  );
  return uniq(machines.map(({ startedAt }) => new Date(startedAt).toISOString()));
}

const events: Route = (...call) =>
  launches(...call).map((createdAt) => ({ eventType: "Scale", createdAt, subEvents: [{ type: "scaleUp" }] }));

/** What lies below a group's own path, by cloud. As in the real API, Azure has no costs. */
export const GROUP_ROUTES: Record<string, Record<string, Route>> = {
  [AWS_GROUP]: {
    costs: (...call) => [costsOf(chargesOf(...call).filter(({ machine }) => machine.billing === "spot"))],
    "costs/detailed": (...call) =>
      chargesOf(...call).map((charge) => ({ instanceId: charge.machine.id, ...costsOf([charge]) })),
    events,
    status: (group, place) =>
      nodesOf(group, place).map(({ id, type, zone, spot, createdAt }) => ({
        instanceId: id,
        instanceType: type.id,
        availabilityZone: zone,
        spotInstanceRequestId: spot ? `sir-${id.slice(-8)}` : null,
        createdAt,
      })),
  },
  [GCP_GROUP]: {
    costs: (...call) => [costsOf(chargesOf(...call))],
    events,
    status: (group, place) =>
      nodesOf(group, place).map(({ id, type, zone, spot, createdAt }) => ({
        instanceName: id,
        machineType: type.id,
        zone,
        lifeCycle: spot ? "PREEMPTIBLE" : "ON_DEMAND",
        createdAt,
      })),
  },
  [AZURE_GROUP]: {
    logs: (...call) =>
      launches(...call).map((createdAt) => ({ message: "Launched VMs", severity: "INFO", createdAt })),
    status: (group, place) => [
      {
        vms: nodesOf(group, place).map(({ id, type, spot, createdAt }) => ({
          vmName: id,
          vmSize: type.id,
          region: group.properties.region,
          lifeCycle: spot ? "spot" : "od",
          createdAt,
        })),
      },
    ],
  },
};
