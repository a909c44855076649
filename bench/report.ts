export interface BenchOptions {
  traces: string;
}

export interface Report {
  figures: Record<string, number>;
  /** What the figures are made of. */
  table: Record<string, string | number>[];
}
