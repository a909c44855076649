import { clamp } from "es-toolkit";

/** Spot takes a batch as a whole percentage, so a large group's batch may not be the size that was asked for. */
export function groupBatch(batchSize: number, count: number): { percent: number; size: number } {
  const percent = clamp(Math.floor((100 * batchSize) / count), 1, 100);
  return { percent, size: Math.ceil((count * percent) / 100) };
}
