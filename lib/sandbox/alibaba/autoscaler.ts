import * as z from "zod";
import { objectOrEmpty } from "@/lib/platform/json";
import type { Resource, Tenant } from "../tenant";

// ACK does not replace a removed node. Its autoscaler starts one later, for the pods that are left waiting.

const SCALE_UP_MS = 4000;

const Contents = z.object({
  /** The nodes that the pool's pods need, where that is more than its minimum. */
  demand: z.number().default(0),
  /** For each removed node, when the autoscaler makes up for it. */
  scaleUps: z.array(z.number()).default([]),
});

export function dueScaleUps(tenant: Tenant, pool: Resource): number[] {
  return Contents.parse(pool.contents ?? {}).scaleUps.filter((at) => at > +tenant.now);
}

export function autoscaledSize(tenant: Tenant, pool: Resource): number {
  const { demand } = Contents.parse(pool.contents ?? {});
  const minSize = Number(objectOrEmpty(pool.properties.scalingConfig).minSize ?? 0);
  return Math.max(minSize, demand - dueScaleUps(tenant, pool).length);
}

export function scaleUpLater(tenant: Tenant, pool: Resource, count: number): void {
  const scaleUps = [...dueScaleUps(tenant, pool), ...Array<number>(count).fill(+tenant.now + SCALE_UP_MS)];
  tenant.put({ ...pool, contents: { ...pool.contents, scaleUps } });
}
