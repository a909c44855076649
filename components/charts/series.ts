export interface Series {
  label: string;
  /** A `mark` is a dashed line to compare with. */
  kind: "bar" | "area" | "step" | "mark";
  color: string;
}

export interface ChartData {
  series: Series[];
  /** `x` is a day or a time. A value follows its series, and is null where unknown. */
  rows: { x: string; values: (string | number | null)[] }[];
  daily?: boolean;
  /** Things that happened, each at one of the rows. */
  marks?: { x: string; label: string }[];
  currency?: string;
}

export function seriesColor(index: number): string {
  return `var(--series-${index % 8})`;
}
