import { Boxes, ChartLine, Gauge, KeyRound, Receipt } from "lucide-react";

/** A section's first path is where its link leads. */
export const SECTIONS = [
  { key: "overview", icon: Gauge, paths: ["/overview", "/alerts"] },
  { key: "deployments", icon: Boxes, paths: ["/deployments", "/new", "/runs"] },
  { key: "costs", icon: Receipt, paths: ["/costs"] },
  { key: "spot", icon: ChartLine, paths: ["/spot"] },
  { key: "accounts", icon: KeyRound, paths: ["/accounts"] },
] as const;

/** The pages of one section are each other's tabs. */
export const PAGES = [
  { key: "overview", href: "/overview", section: "overview" },
  { key: "alerts", href: "/alerts", section: "overview" },
  { key: "deployments", href: "/deployments", section: "deployments" },
  { key: "spend", href: "/costs", section: "costs" },
  { key: "showback", href: "/costs/showback", section: "costs" },
  { key: "budgets", href: "/costs/budgets", section: "costs" },
  { key: "market", href: "/spot", section: "spot" },
  { key: "advisor", href: "/spot/advisor", section: "spot" },
  { key: "accounts", href: "/accounts", section: "accounts" },
] as const;
