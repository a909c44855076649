import { range } from "es-toolkit";

export interface BenchOptions {
  traces: string;
  secondHalf?: boolean;
  /** The figures that were asked for. */
  names: string[];
}

export interface Report {
  figures: Record<string, number>;
  /** What the figures are made of. */
  table: Record<string, string | number>[];
}

export function ratios(unit: string, sides: [figure: string, measured: number, against: number][]): Report {
  return {
    figures: Object.fromEntries(sides.map(([figure, measured, against]) => [figure, measured / against])),
    table: sides.map(([figure, measured, against]) => ({ figure, [unit]: measured, against })),
  };
}

export function p95(samples: number[]): number {
  return samples.toSorted((one, other) => one - other)[Math.ceil(samples.length * 0.95) - 1] ?? NaN;
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Takes the sides in turn, starting each round with another. The first round only warms up. */
export async function interleaved<Side extends string, Sample>(
  rounds: number,
  sides: Record<Side, () => Promise<Sample>>,
): Promise<(side: Side) => Sample[]> {
  const entries = Object.entries<() => Promise<Sample>>(sides);
  const samples: { side: string; sample: Sample }[] = [];
  for (const round of range(rounds + 1)) {
    const first = round % entries.length;
    for (const [side, measure] of [...entries.slice(first), ...entries.slice(0, first)]) {
      const sample = await measure();
      if (round > 0) samples.push({ side, sample });
    }
  }
  return (side) => samples.filter((one) => one.side === side).map(({ sample }) => sample);
}
