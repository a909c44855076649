import * as z from "zod";
import { objectOrEmpty } from "@/lib/platform/json";
import type { Resource, Tenant } from "../tenant";

// ACK does not replace a removed node. Its autoscaler starts one later, for the pods that are left waiting.

const SCALE_UP_MS = 4000;
const SCALE_DOWN_MS = 10 * 60_000;

const Contents = z.object({
  /** The nodes that the pool's pods need, where that is more than its minimum. */
  demand: z.number().default(0),
  /** For each removed node, when the autoscaler makes up for it. */
  scaleUps: z.array(z.number()).default([]),
  /** A minimum that is lowered again leaves these nodes, which the autoscaler removes only some minutes later. */
  spare: z.object({ size: z.number(), until: z.number() }).optional(),
});

export function dueScaleUps(tenant: Tenant, pool: Resource): number[] {
  return Contents.parse(pool.contents ?? {}).scaleUps.filter((at) => at > +tenant.now);
}

export function autoscaledSize(tenant: Tenant, pool: Resource): number {
  const { demand, spare } = Contents.parse(pool.contents ?? {});
  const { minSize = 0, maxSize = Infinity } = objectOrEmpty(pool.properties.scalingConfig);
  const kept = spare && spare.until > +tenant.now ? Math.min(spare.size, Number(maxSize)) : 0;
  return Math.max(Number(minSize), kept, demand - dueScaleUps(tenant, pool).length);
}

export function setLimits(
  tenant: Tenant,
  pool: Resource,
  limits: { minSize: number; maxSize: number },
): void {
  const spare = { size: autoscaledSize(tenant, pool), until: +tenant.now + SCALE_DOWN_MS };
  const scalingConfig = { ...objectOrEmpty(pool.properties.scalingConfig), ...limits };
  tenant.put({
    ...pool,
    properties: { ...pool.properties, scalingConfig },
    contents: { ...pool.contents, spare },
  });
}

/** No node is started for pods that find room on the spare ones. */
export function scaleUpLater(tenant: Tenant, pool: Resource, count: number): void {
  const { demand, spare } = Contents.parse(pool.contents ?? {});
  const left = spare && { ...spare, size: spare.size - count };
  const missing = left && left.until > +tenant.now && left.size >= demand ? 0 : count;
  const scaleUps = [...dueScaleUps(tenant, pool), ...Array<number>(missing).fill(+tenant.now + SCALE_UP_MS)];
  tenant.put({ ...pool, contents: { ...pool.contents, scaleUps, spare: left } });
}
