import { Boxes, ChartLine, Gauge, KeyRound, ListChecks, Receipt, Users } from "lucide-react";

/** A section's first path is where its link leads. */
export const SECTIONS = [
  { key: "work", icon: ListChecks, paths: ["/work"] },
  { key: "overview", icon: Gauge, paths: ["/overview", "/alerts"] },
  { key: "deployments", icon: Boxes, paths: ["/deployments", "/new", "/runs"] },
  { key: "costs", icon: Receipt, paths: ["/costs"] },
  { key: "spot", icon: ChartLine, paths: ["/spot"] },
  { key: "accounts", icon: KeyRound, paths: ["/accounts"] },
  { key: "team", icon: Users, paths: ["/team"] },
] as const;

/** The pages of one section are each other's tabs. */
export const PAGES = [
  { key: "work", href: "/work", section: "work" },
  { key: "overview", href: "/overview", section: "overview" },
  { key: "alerts", href: "/alerts", section: "overview" },
  { key: "deployments", href: "/deployments", section: "deployments" },
  { key: "discover", href: "/deployments/discover", section: "deployments" },
  { key: "spend", href: "/costs", section: "costs" },
  { key: "savings", href: "/costs/savings", section: "costs" },
  { key: "showback", href: "/costs/showback", section: "costs" },
  { key: "budgets", href: "/costs/budgets", section: "costs" },
  { key: "costCentres", href: "/costs/centres", section: "costs" },
  { key: "prices", href: "/costs/prices", section: "costs" },
  { key: "market", href: "/spot", section: "spot" },
  { key: "advisor", href: "/spot/advisor", section: "spot" },
  { key: "accounts", href: "/accounts", section: "accounts" },
  { key: "members", href: "/team", section: "team" },
  { key: "policy", href: "/team/policy", section: "team" },
  { key: "channels", href: "/team/channels", section: "team" },
  { key: "audit", href: "/team/audit", section: "team" },
  { key: "inbox", href: "/inbox", section: "inbox" },
  { key: "profile", href: "/profile", section: "profile" },
] as const;
