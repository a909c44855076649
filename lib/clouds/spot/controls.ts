import * as z from "zod";
import type { JsonObject } from "@/lib/platform/json";
import type { Controls, GroupRoll } from "../controls";
import type { NodeSource } from "../monitor";
import type { SpotApi } from "./api";
import { locate } from "./monitor";

const Roll = z
  .object({ id: z.string(), status: z.string(), progress: z.object({ value: z.coerce.number() }).nullish() })
  .transform(({ id, status, progress }): GroupRoll => ({ id, status, percent: progress?.value ?? 0 }));

export function groupControls(items: SpotApi, accountId: string, source: NodeSource): Controls {
  const { path, status } = locate(source);
  const azure = source.kind === "azureGroup";
  const change = async (method: "PUT" | "POST", below: string, body: JsonObject): Promise<void> =>
    void (await items(`${path}/${below}`, { accountId }, z.unknown(), { method, body }));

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
    group: {
      rolls: () => items(`${path}/${azure ? "deployment" : "roll"}`, { accountId }, Roll),
      roll({ batchPercent, graceSeconds }) {
        const roll = { batchSizePercentage: batchPercent, gracePeriod: graceSeconds };
        return azure ? change("POST", "deployment", { deployment: roll }) : change("PUT", "roll", roll);
      },
      detach: (id, terminate) =>
        azure
          ? change("PUT", "detachVms", {
              vmsToDetach: [id],
              shouldTerminateVms: terminate,
              shouldDecrementTargetCapacity: false,
            })
          : change("PUT", "detachInstances", {
              instancesToDetach: [id],
              shouldTerminateInstances: terminate,
              shouldDecrementTargetCapacity: false,
            }),
    },
  };
}
