import * as z from "zod";
import type { JsonObject } from "@/lib/platform/json";
import { pathSafe } from "../calls";
import type { CloudTask, GroupRoll } from "../controls";
import type { NodeSource } from "../monitor";
import type { WritableControls } from "../writer";
import type { SpotApi } from "./api";
import { groupEndpoint } from "./monitor";

const Roll = z
  .object({ id: z.string(), status: z.string(), progress: z.object({ value: z.coerce.number() }).nullish() })
  .transform(({ id, status, progress }): GroupRoll => ({ id, status, percent: progress?.value ?? 0 }));

/** A roll's status differs between AWS, Azure and Google Cloud, and Spot publishes no full list. */
function stateOf({ status, percent }: GroupRoll): CloudTask["state"] {
  if (/fail/i.test(status)) return "failed";
  if (/stopped/i.test(status)) return "stopped";
  return /finished/i.test(status) || (percent >= 100 && !/progress/i.test(status)) ? "succeeded" : "running";
}

export function groupControls(items: SpotApi, accountId: string, source: NodeSource): WritableControls {
  const { path, status } = groupEndpoint(source);
  const azure = source.kind === "azureGroup";
  const change = async (subpath: string, body: JsonObject): Promise<void> =>
    void (await items(`${path}/${subpath}`, { accountId }, z.unknown(), { method: "PUT", body }));
  const rollsPath = `${path}/${azure ? "deployment" : "roll"}`;
  const rolls = (): Promise<GroupRoll[]> => items(rollsPath, { accountId }, Roll);

  return {
    nodes: async () =>
      (await items(`${path}/status`, { accountId }, status))
        .flat()
        .map(({ id, name, instanceType, startedAt }) => ({
          id,
          name,
          instanceType,
          state: "up",
          startedAt: startedAt.toISOString(),
        })),
    async task(id) {
      const roll = (await rolls()).find((one) => one.id === id);
      return { state: roll ? stateOf(roll) : "running", message: roll?.status };
    },
    group: {
      rolls,
      minGraceSeconds: azure ? 300 : 1,
      async roll({ batchPercent, graceSeconds }) {
        const roll = { batchSizePercentage: batchPercent, gracePeriod: graceSeconds };
        const [started] = await items(
          rollsPath,
          { accountId },
          z.object({ id: z.string() }),
          azure ? { method: "POST", body: { deployment: roll } } : { method: "PUT", body: roll },
        );
        return started?.id;
      },
      canStopRoll: !azure,
      stopRoll: (id) => change(`roll/${pathSafe(id)}`, { roll: { status: "STOPPED" } }),
      detach(id, terminate) {
        const body = azure
          ? { vmsToDetach: [id], shouldTerminateVms: terminate }
          : { instancesToDetach: [id], shouldTerminateInstances: terminate };
        const path = azure ? "detachVms" : "detachInstances";
        return change(path, { ...body, shouldDecrementTargetCapacity: false });
      },
    },
  };
}
