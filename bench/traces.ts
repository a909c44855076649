import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { groupBy, mapValues, uniq, uniqBy } from "es-toolkit";
import * as z from "zod";
import type { History } from "@/lib/monitoring/advisor/replay";
import { messageOf } from "@/lib/platform/errors";

const SPOT_PRICE = 1 / 3;
export const FLEET = 16;

const Trace = z.object({
  metadata: z.object({ gap_seconds: z.number().positive() }),
  data: z.array(z.number().min(0)).min(1),
});

interface ZoneTrace extends z.infer<typeof Trace> {
  zone: string;
}

function readTrace(folder: string, file: string): ZoneTrace {
  try {
    // Decoding drops a byte order mark, which JSON.parse would refuse.
    const trace = Trace.parse(JSON.parse(new TextDecoder().decode(readFileSync(join(folder, file)))));
    return { ...trace, zone: file.replace(/_.*|\.json$/i, "") };
  } catch (error) {
    throw new Error(
      `${file} is no trace: ${error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)}`,
      { cause: error },
    );
  }
}

/** It ends with the shortest trace, and has a step only where something changes. */
function historyOf(traces: ZoneTrace[], nodesPerInstance: number): History {
  const end = Math.min(...traces.map(({ data, metadata }) => data.length * metadata.gap_seconds));
  const changes = traces.flatMap(({ data, metadata }) =>
    data.flatMap((count, tick) => (count === data[tick - 1] ? [] : [tick * metadata.gap_seconds])),
  );
  const starts = uniq(changes)
    .filter((second) => second < end)
    .sort((one, other) => one - other);
  return {
    edges: [...starts, end].map((second) => second / 3600),
    markets: traces.map(({ zone, data, metadata }) => ({
      instanceType: "traced",
      zone,
      onDemand: 1,
      price: starts.map(() => SPOT_PRICE),
      capacity: starts.map(
        (second) => (data[Math.floor(second / metadata.gap_seconds + 1e-9)] ?? 0) * nodesPerInstance,
      ),
    })),
  };
}

/** Reads a folder with one file per zone, such as `us-east-1a_v100_1.json`, into one history per region. */
export function readRegions(folder: string): Record<string, History> {
  const files = readdirSync(folder).filter((file) => /^[^.].*\.json$/i.test(file));
  const traces = files.sort().map((file) => readTrace(folder, file));
  if (traces.length === 0) throw new Error(`${folder} holds no .json traces.`);
  if (uniqBy(traces, ({ zone }) => zone).length < traces.length)
    throw new Error(`${folder} holds several traces of one zone.`);
  // Where only one instance was ever asked for, a zone that has one is taken to have the whole fleet.
  const probedWithOne = traces.every(({ data }) => data.every((count) => count <= 1));
  return mapValues(
    groupBy(traces, ({ zone }) => zone.replace(/-?[a-z]$/i, "")),
    (zones) => historyOf(zones, probedWithOne ? FLEET : 1),
  );
}
