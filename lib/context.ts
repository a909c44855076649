import type { Logger } from "pino";
import type { Clouds } from "@/lib/clouds/types";
import type { Db } from "@/lib/db/connection";
import type { Jobs } from "@/lib/db/jobs";
import type { Signals } from "@/lib/db/signals";
import type { Engine } from "@/lib/engine/engine";
import type { StateStore } from "@/lib/engine/internals/state-store";
import type { Actor } from "@/lib/teams/roles";
import type { Vault } from "@/lib/vault";
import type { Settings } from "./settings";

/** The long-lived parts, made once at start-up. */
export interface Services {
  settings: Settings;
  db: Db;
  state: StateStore;
  jobs: Jobs;
  signals: Signals;
  vault: Vault;
  clouds: Clouds;
  engine: Engine;
  log: Logger;
}

/** What a domain function needs to act for one person in one team. */
export interface Context extends Services {
  actor: Actor;
}

declare global {
  /** Set by `slipway serve`. Next bundles a module more than once, so a module variable would not be shared. */
  var slipwayServices: Services | undefined;
}
