import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { pick } from "es-toolkit";
import type { Connection } from "@/lib/db/connection";
import { openPostgres } from "@/lib/db/postgres";
import type { EngineSettings } from "@/lib/engine/engine";
import { locateCli } from "@/lib/engine/locate-cli";
import { stateStore, type StateStore } from "@/lib/engine/internals/state-store";
import { messageOf, StartError } from "@/lib/errors";
import type { Settings } from "@/lib/settings";
import { claimDataFolder, openEmbeddedDatabase } from "./data-folder";

/** Where an installation keeps things, as its settings say. */
export interface Storage extends Connection {
  state: StateStore;
}

/** The CLI's own variables for the state store. */
export function backendOf(settings: Settings): Record<string, string> {
  const { SLIPWAY_STATE_URL: url, SLIPWAY_DATA_DIR: folder } = settings;
  const keys = Object.entries(
    pick(settings, ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_REGION"]),
  );
  return url
    ? { ...Object.fromEntries(keys), PULUMI_BACKEND_URL: url }
    : { PULUMI_BACKEND_URL: pathToFileURL(join(folder, "state")).href };
}

export async function engineSettingsOf(
  settings: Settings,
  onProgress: (message: string) => void,
): Promise<EngineSettings> {
  const folder = settings.SLIPWAY_DATA_DIR;
  const cli = await locateCli({
    configured: settings.SLIPWAY_PULUMI_PATH,
    ownDir: join(folder, "pulumi-cli"),
    onProgress,
  });
  return {
    cli,
    backend: backendOf(settings),
    pulumiHome: join(folder, "pulumi-home"),
    pluginSource: settings.SLIPWAY_PLUGIN_SOURCE,
  };
}

/** Opens the database as it is, without migrating it. */
export async function openStorage(
  settings: Settings,
  onProgress: (message: string) => void = () => {},
): Promise<Storage> {
  const { DATABASE_URL: url, SLIPWAY_DATA_DIR: folder } = settings;
  const state = stateStore(backendOf(settings));
  if (url) {
    const connection = await openPostgres(url).catch((error) =>
      Promise.reject(
        new StartError(`The database of DATABASE_URL cannot be used (${messageOf(error) || error.code}).`),
      ),
    );
    return { ...connection, state };
  }
  const release = claimDataFolder(folder);
  const connection = await openEmbeddedDatabase(folder, onProgress);
  return { ...connection, state, close: () => connection.close().finally(release) };
}

export async function withStorage<T>(settings: Settings, work: (storage: Storage) => Promise<T>): Promise<T> {
  const storage = await openStorage(settings);
  return work(storage).finally(storage.close);
}

export function prepareState(state: StateStore): Promise<void> {
  return state
    .prepare()
    .catch((error) => Promise.reject(new StartError(`Pulumi state cannot be written. ${messageOf(error)}`)));
}
