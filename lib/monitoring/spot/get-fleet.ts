import { max, subDays } from "date-fns";
import { and, eq, gte, isNull, or } from "drizzle-orm";
import { omit } from "es-toolkit";
import * as z from "zod";
import { loadBlueprint } from "@/lib/blueprints/registry";
import type { DataGap } from "@/lib/clouds/profile";
import { CLOUD_PROFILES } from "@/lib/clouds/registry";
import { operation } from "@/lib/identity/core/operation";
import { rowWhere } from "@/lib/platform/db/rows";
import { teamDeployment } from "@/lib/provisioning/store/deployments";
import { type Fleet, type FleetNode, fleets, nodes } from "../tables";
import { samplesSince } from "./fleet-samples";
import { type FleetEvent, timelineOf } from "./timeline";

export const HistoryDays = z.int().min(1).max(90).default(7);

export interface FleetView extends Omit<Fleet, "at" | "teamId"> {
  at: string;
  nodes: (Pick<
    FleetNode,
    | "id"
    | "name"
    | "instanceType"
    | "zone"
    | "billing"
    | "hourly"
    | "currency"
    | "cpuUse"
    | "fallback"
    | "ending"
  > & { startedAt: string })[];
  samples: { at: string; wanted: number; running: number; spot: number }[];
  events: FleetEvent[];
  /** The deployment's cloud does not report these kinds of data. */
  gaps: DataGap[];
}

/** The answer is null until the deployment's machines have been seen once. */
export const getFleet = operation({
  route: "GET /deployments/{deploymentId}/fleet",
  summary: "Get a deployment's nodes and their timeline",
  permission: "read",
  input: z.object({ deploymentId: z.string(), days: HistoryDays }),
  async run({ db, actor }, { deploymentId, days }): Promise<FleetView | null> {
    const { id, blueprintId } = await teamDeployment({ db, actor }, deploymentId);
    const fleet = await rowWhere(db, fleets, eq(fleets.deploymentId, id));
    if (!fleet) return null;

    const from = subDays(fleet.at, days);
    const known = await db
      .select()
      .from(nodes)
      .where(and(eq(nodes.deploymentId, id), or(isNull(nodes.goneAt), gte(nodes.goneAt, subDays(from, 1)))))
      .orderBy(nodes.name);
    const earlier = (await samplesSince(db, id, from)).filter(({ at }) => at < fleet.at);

    return {
      ...omit(fleet, ["teamId"]),
      at: fleet.at.toISOString(),
      nodes: known
        .filter(({ goneAt }) => !goneAt)
        .map((node) => ({ ...node, startedAt: node.startedAt.toISOString() })),
      samples: [...earlier, fleet].map(({ at, wanted, running, spot }) => ({
        at: max([at, from]).toISOString(),
        wanted,
        running,
        spot,
      })),
      events: timelineOf(known).filter(({ at }) => new Date(at) >= from),
      gaps: CLOUD_PROFILES[(await loadBlueprint(blueprintId)).cloud].gaps,
    };
  },
});
