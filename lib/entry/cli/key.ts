import { randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Db } from "@/lib/platform/db/connection";
import { factOf } from "@/lib/platform/db/facts";
import { schemaVersionOf } from "@/lib/platform/db/migrate";
import { writeDurably } from "@/lib/platform/disk";
import { StartError } from "@/lib/platform/errors";
import { SecretKey, type Settings } from "@/lib/platform/settings";
import { createVault, type Vault } from "@/lib/platform/vault";

export const KEY_CHECK = "keyCheck";
/** A rotation stores the Sandbox's signing key under this name, because the new secret key would derive another. */
export const SANDBOX_KEY = "sandboxKey";

export function keyFileOf({ SLIPWAY_DATA_DIR }: Settings): string {
  return join(SLIPWAY_DATA_DIR, "secret.key");
}

export function writeKey(file: string, key: Buffer): void {
  writeDurably(file, `${key.toString("hex")}\n`);
}

export function findKey(settings: Settings): Buffer | undefined {
  const file = keyFileOf(settings);
  if (settings.SLIPWAY_SECRET_KEY || !existsSync(file)) return settings.SLIPWAY_SECRET_KEY;
  const key = SecretKey.safeParse(readFileSync(file, "utf8")).data;
  if (!key) throw new StartError(`The key ${file} is damaged: it must hold 32 bytes in hex.`);
  return key;
}

export function requireKey(settings: Settings): Buffer {
  const key = findKey(settings);
  if (!key)
    throw new StartError(
      `The key ${keyFileOf(settings)} is missing. Put it back, or set SLIPWAY_SECRET_KEY.`,
    );
  return key;
}

/** Opens the vault, and checks that its key is the one that encrypted the data. A new database gets a new key. */
export async function openVault(db: Db, settings: Settings): Promise<Vault> {
  const file = keyFileOf(settings);
  const check = (await schemaVersionOf(db)) > 0 ? await factOf(db, KEY_CHECK) : undefined;
  if (!check && !findKey(settings)) writeKey(file, randomBytes(32));
  const vault = createVault(requireKey(settings));
  if (!check || check === vault.derive("key-check")) return vault;
  const hint = existsSync(`${file}.new`)
    ? ` A rotation was cut short: rename ${file}.new to secret.key.`
    : "";
  throw new StartError(`The secret key is not the one that this data was encrypted with.${hint}`);
}

export async function sandboxKeyOf(db: Db, vault: Vault): Promise<string> {
  const sealed = await factOf(db, SANDBOX_KEY);
  return sealed ? vault.open(sealed, SANDBOX_KEY) : vault.derive("sandbox");
}
