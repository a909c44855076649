import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { formatDistanceToNowStrict, subDays } from "date-fns";
import { and, isNotNull, isNull } from "drizzle-orm";
import { attempt, compact } from "es-toolkit";
import semver from "semver";
import { PROVIDER_PACKAGES } from "@/lib/clouds/registry";
import { createEngine } from "@/lib/engine/engine";
import { hasPlugin } from "@/lib/engine/internals/plugin-folder";
import { State } from "@/lib/engine/internals/state";
import { stateStore } from "@/lib/engine/internals/state-store";
import { TESTED_CLI, untestedCliWarning } from "@/lib/engine/internals/versions";
import { versionOf } from "@/lib/engine/locate-cli";
import { archiveOf } from "@/lib/engine/plugins";
import { withdrawnRole } from "@/lib/identity/accounts/access";
import { accounts, teams } from "@/lib/identity/tables";
import type { Db } from "@/lib/platform/db/connection";
import { requireKnownSchema, SCHEMA_VERSION, schemaVersionOf } from "@/lib/platform/db/migrate";
import { freeBytes } from "@/lib/platform/disk";
import { messageOf } from "@/lib/platform/errors";
import { readSettings, type Settings } from "@/lib/platform/settings";
import { deployments } from "@/lib/provisioning/tables";
import { backupFolderOf, lastBackupTime } from "./daily-backups";

import { openVault, requireKey } from "./key";
import { backendOf, engineSettingsOf, FolderInUse, prepareState, type Storage, withStorage } from "./storage";

/** A check throws this to report something that is not a fault. */
class Note extends Error {}

/** A check throws this to report something that may go wrong. */
class Warning extends Error {}

async function report(name: string, check: () => Promise<string>): Promise<void> {
  const [verdict, text] = await check().then(
    (message) => ["ok", message],
    (error) => [
      error instanceof Note ? "note" : error instanceof Warning ? "warn" : "FAIL",
      messageOf(error),
    ],
  );
  console.log(`${verdict?.padEnd(5)}${name.padEnd(11)}${text}`);
  if (verdict === "FAIL") process.exitCode = 1;
}

async function checkEngine(settings: Settings, install: boolean): Promise<string> {
  const engineSettings = await engineSettingsOf(settings, console.log);
  const version = await versionOf(engineSettings.cli);
  if (semver.lt(version, TESTED_CLI.oldest))
    throw new Error(`${version} is older than ${TESTED_CLI.oldest}.`);
  const engine = await createEngine(engineSettings);
  for (const pkg of PROVIDER_PACKAGES) {
    await report(pkg.name, async () => {
      if (install) await engine.installPlugin(pkg, console.log);
      if (hasPlugin(engineSettings, pkg)) return `plugin ${pkg.version}`;
      throw new Note(`${archiveOf(pkg)} is fetched by the first real run, or by --install-plugins.`);
    });
  }
  const warning = untestedCliWarning(version);
  if (warning) throw new Warning(warning);
  return `${version} at ${engineSettings.cli}`;
}

/** This check asks no cloud. An account's readiness check shows whether its role can be assumed. */
async function checkRoles(settings: Settings, db: Db): Promise<string> {
  const { identity, roles } = settings.keyless;
  const teamIds = (await db.select({ id: teams.id }).from(teams)).map(({ id }) => id);
  const { teamId, name, cloud, details } = accounts;
  const stored = await db
    .select({ teamId, name, cloud, details })
    .from(accounts)
    .where(isNull(accounts.removedAt));
  const faults = compact([
    !identity && roles.length > 0 && "SLIPWAY_ALIBABA_ROLES allows nothing without SLIPWAY_ALIBABA_IDENTITY.",
    ...roles.map(({ teamId }) => !teamIds.includes(teamId) && `No team has the id ${teamId}.`),
    ...stored.map((account) => {
      const role = withdrawnRole(settings, account);
      return role && `The account ${account.name} is not allowed its role: ${account.teamId}=${role}.`;
    }),
  ]);
  if (faults.length > 0) throw new Warning(faults.join(" "));
  return identity
    ? `${roles.length} allowed with the server's ${identity.kind} identity`
    : "The server lends no identity.";
}

async function checkBackups(settings: Settings): Promise<string> {
  if (settings.SLIPWAY_BACKUP_DAYS === 0) throw new Note("SLIPWAY_BACKUP_DAYS is 0, so none is taken.");
  const [time, folder] = [await lastBackupTime(settings), backupFolderOf(settings)];
  if (!time) throw new Note(`There is none yet in ${folder}. A running worker takes one each day.`);
  const message = `The last is ${formatDistanceToNowStrict(time)} old, in ${folder}.`;
  if (time < subDays(new Date(), 2)) throw new Warning(`${message} The server's log says why.`);
  return message;
}

async function checkData(settings: Settings, { db, state }: Storage): Promise<string> {
  const version = await schemaVersionOf(db);
  requireKnownSchema(version);
  if (version === 0) throw new Note("It is empty. The first start sets it up.");
  await report("key", async () => {
    requireKey(settings);
    await openVault(db, settings);
    return "It opens the data.";
  });
  await report("stacks", async () => {
    const used = await db
      .select({ id: deployments.id, name: deployments.name })
      .from(deployments)
      .where(and(isNotNull(deployments.appliedRevision), isNull(deployments.removedAt)));
    const lost: string[] = [];
    for (const { id, name } of used) {
      const text = await state.read(id);
      if (attempt(() => State.fromCheckpoint(text ?? ""))[0]) lost.push(name);
    }
    if (lost.length > 0)
      throw new Error(
        `The state of ${lost.join(", ")} is missing or damaged. Restore a snapshot on the Resources tab.`,
      );
    return `${used.length} readable`;
  });
  await report("roles", () => checkRoles(settings, db));
  return `schema ${version} of ${SCHEMA_VERSION}`;
}

export async function doctor({ installPlugins = false }): Promise<void> {
  const settings = readSettings(process.env);
  const folder = settings.SLIPWAY_DATA_DIR;
  await report("pulumi", () => checkEngine(settings, installPlugins));
  await report("state", () => prepareState(stateStore(backendOf(settings))).then(() => "It can be written."));
  await report("disk", async () => {
    const free = Math.floor((await freeBytes(existsSync(folder) ? folder : tmpdir())) / 1e6);
    if (free < settings.SLIPWAY_MIN_FREE_MB)
      throw new Error(`Only ${free} MB are free, so runs are refused.`);
    return `${free} MB free`;
  });
  await report("backup", () => checkBackups(settings));
  await report("database", async () => {
    if (!settings.DATABASE_URL && !existsSync(join(folder, "database")))
      throw new Note("There is none yet. The first start makes it.");
    return withStorage(settings, (storage) => checkData(settings, storage)).catch((error) => {
      throw error instanceof FolderInUse
        ? new Note("A running server holds it. Stop that to check the database, key and stacks.")
        : error;
    });
  });
}
