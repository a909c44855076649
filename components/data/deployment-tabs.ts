import type { WorkloadKind } from "@/lib/blueprints/blueprint";

const TAB_NAMES = [
  "overview",
  "jobs",
  "files",
  "terminal",
  "nodes",
  "pools",
  "users",
  "usage",
  "history",
  "resources",
  "settings",
] as const;
export type TabName = (typeof TAB_NAMES)[number];

/** The tabs that only some kinds of deployment have. */
const ONLY_FOR: Partial<Record<TabName, WorkloadKind[]>> = {
  jobs: ["jobs"],
  files: ["jobs"],
  terminal: ["jobs"],
  pools: ["pools"],
  users: ["jobs"],
  usage: ["jobs", "pods", "pools"],
};

/** Bookmarks and stored notifications still name these tabs. */
const FORMER_TABS = new Map<string | undefined, TabName>([
  ["fleet", "nodes"],
  ["revisions", "history"],
  ["runs", "history"],
  ["state", "resources"],
]);

const SETTINGS_DIALOGS = "expiry schedule unprotect owner share assign exempt destroy forget remove".split(
  " ",
);

export function tabsOf(workload: WorkloadKind | undefined): TabName[] {
  return TAB_NAMES.filter((name) => ONLY_FOR[name]?.some((kind) => kind === workload) ?? true);
}

/** Gives the tab that an address leads to. An address that names only a setting's dialog leads to the settings. */
export function tabAt(tabs: TabName[], tab = "overview", dialog = ""): TabName {
  if (tab === "overview" && SETTINGS_DIALOGS.includes(dialog)) return "settings";
  return FORMER_TABS.get(tab) ?? tabs.find((name) => name === tab) ?? "overview";
}
