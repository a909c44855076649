import { round, sumBy, uniq } from "es-toolkit";
import * as z from "zod";
import { type Json, type JsonObject, listOrEmpty, objectsIn } from "@/lib/platform/json";
import { jsonParam, required } from "../action";
import { type Charge, chargesBetween } from "../fleet/charges";
import { machinesOf, release, runningIn } from "../fleet/machines";
import type { Machine } from "../machine";
import { refuseIf } from "../refusal";
import type { Place, Resource } from "../tenant";
import { AWS_GROUP, AZURE_GROUP, GCP_GROUP } from "./package";

type Route = (group: Resource, place: Place, query: URLSearchParams, body: string, rollId?: string) => Json[];

function nodesOf(group: Resource, place: Place): (Machine & { createdAt: string; spot: boolean })[] {
  return runningIn(place, group.id).map((machine) => ({
    ...machine,
    createdAt: new Date(machine.startedAt).toISOString(),
    spot: machine.billing === "spot",
  }));
}

function periodOf(query: URLSearchParams): [Date, Date] {
  const params = Object.fromEntries(query);
  return [new Date(required(params, "fromDate")), new Date(required(params, "toDate"))];
}

function chargesOf(...[group, { tenant }, query]: Parameters<Route>): Charge[] {
  return chargesBetween(tenant, ...periodOf(query)).filter(({ machine }) => machine.owner === group.id);
}

function costsOf(charges: Charge[]): JsonObject {
  const actual = sumBy(charges, ({ amount }) => amount);
  const potential = sumBy(charges, ({ onDemand }) => onDemand);
  return { costs: { actual: round(actual, 4), potential: round(potential, 4) } };
}

function launches(...[group, { tenant }, query]: Parameters<Route>): string[] {
  const [from] = periodOf(query);
  const machines = machinesOf(tenant).filter(
    ({ owner, startedAt }) => owner === group.id && startedAt >= +from,
  );
  return uniq(machines.map(({ startedAt }) => new Date(startedAt).toISOString()));
}

const events: Route = (...call) =>
  launches(...call).map((createdAt) => ({ eventType: "Scale", createdAt, subEvents: [{ type: "scaleUp" }] }));

const Roll = z.object({ batchSizePercentage: z.int().min(1).max(100), gracePeriod: z.int() });
const Stop = z.object({ roll: z.object({ status: z.literal("STOPPED") }) });
const Detach = z.looseObject({ shouldDecrementTargetCapacity: z.boolean() });

/** Here a roll replaces every instance at once, whatever its batches. */
function roll(schema: z.ZodType): Route {
  return (group, place, _query, body) => {
    jsonParam({ body }, "body", schema);
    const { tenant } = place;
    const own = runningIn(place, group.id);
    const state = tenant.task(tenant.startTask(() => release(place, own)));
    const started = {
      id: `sbgd-${crypto.randomUUID().slice(0, 8)}`,
      status: { running: "IN_PROGRESS", succeeded: "FINISHED", failed: "FAILED" }[state],
      progress: { unit: "percent", value: state === "succeeded" ? 100 : 0 },
    };
    tenant.put({ ...group, contents: { rolls: [started, ...listOrEmpty(group.contents?.rolls)] } });
    return [started];
  };
}

const stopRoll: Route = (group, { tenant }, _query, body, rollId) => {
  const { roll } = jsonParam({ body }, "body", Stop);
  const rolls = objectsIn(group.contents?.rolls);
  refuseIf(
    !rolls.some(({ id }) => id === rollId),
    "DEPLOYMENT_DOESNT_EXIST",
    "The deployment does not exist.",
  );
  tenant.put({
    ...group,
    contents: { rolls: rolls.map((one) => (one.id === rollId ? { ...one, ...roll } : one)) },
  });
  return [];
};

function detach(list: string): Route {
  return (group, place, _query, body) => {
    const request = jsonParam({ body }, "body", Detach);
    const ids = z.array(z.string()).parse(request[list]);
    const nodes = runningIn(place, group.id).filter(({ id }) => ids.includes(id));
    refuseIf(nodes.length < ids.length, "CANT_DETACH_INSTANCES", "An instance is not in the group.");
    const desiredCapacity =
      Number(group.properties.desiredCapacity) - (request.shouldDecrementTargetCapacity ? nodes.length : 0);
    place.tenant.update(group, { desiredCapacity });
    place.tenant.startTask(() => release(place, nodes));
    return [];
  };
}

const rolls: Route = ({ contents }) => listOrEmpty(contents?.rolls);
const INSTANCE_CHANGES = {
  roll: rolls,
  "PUT roll": roll(Roll),
  "PUT roll/{rollId}": stopRoll,
  "PUT detachInstances": detach("instancesToDetach"),
};
const VM_CHANGES = {
  deployment: rolls,
  "POST deployment": roll(z.object({ deployment: Roll.extend({ gracePeriod: z.int().min(300) }) })),
  "PUT detachVms": detach("vmsToDetach"),
};

/** The routes below a group's own path, by cloud. As in the real API, Azure has no costs. */
export const GROUP_ROUTES: Record<string, Record<string, Route>> = {
  [AWS_GROUP]: {
    ...INSTANCE_CHANGES,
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
    ...INSTANCE_CHANGES,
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
    ...VM_CHANGES,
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
