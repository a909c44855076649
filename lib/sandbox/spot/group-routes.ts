import { round, sumBy, uniq } from "es-toolkit";
import type { Json } from "@/lib/json";
import { required } from "../alibaba/paging";
import { chargesBetween } from "../fleet/charges";
import { type Machine, machinesOf, runningIn } from "../fleet/machines";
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

const costs: Route = (group, { tenant }, query) => {
  const charges = chargesBetween(tenant, ...periodOf(query)).filter(
    ({ machine }) => machine.owner === group.id,
  );
  return [
    {
      costs: {
        actual: round(
          sumBy(charges, ({ amount }) => amount),
          4,
        ),
        potential: round(
          sumBy(charges, ({ onDemand }) => onDemand),
          4,
        ),
      },
    },
  ];
};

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
    costs,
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
    costs,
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
