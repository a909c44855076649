// The parts of a machine that both a quote and an order name.

export interface Disk {
  category: string;
  size: number;
  level?: string;
}

export interface Term {
  unit: "Week" | "Month" | "Year";
  count: number;
}
