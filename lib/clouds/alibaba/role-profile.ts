import { createCipheriv, randomBytes } from "node:crypto";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { clamp } from "es-toolkit";
import writeFileAtomic from "write-file-atomic";
import { isAppError, messageOf } from "@/lib/platform/errors";
import type { EngineCredentials } from "../driver";
import type { RoleKey } from "./api";
import { type AssumeRole, longestSession } from "./role-session";

const RENEWALS_PER_LIFE = 12;

// The provider splits the command at spaces, and a path may have some.
const COMMAND = 'sh -c "$SLIPWAY_NODE"<"$SLIPWAY_ROLE_KEY_READER"';
const PROFILES = { profiles: [{ name: "slipway", mode: "External", process_command: COMMAND }] };

/** Only the run's environment holds the secret, so a file that a killed run leaves behind cannot be read. */
const READER = `
const sealed = require("node:fs").readFileSync(process.env.SLIPWAY_ROLE_KEY_FILE);
const secret = Buffer.from(process.env.SLIPWAY_ROLE_KEY_SECRET, "hex");
const decipher = require("node:crypto").createDecipheriv("aes-256-ctr", secret, sealed.subarray(0, 16));
process.stdout.write(decipher.update(sealed.subarray(16)));
`;

function seal(text: string, secret: Buffer): Buffer {
  const nonce = randomBytes(16);
  return Buffer.concat([nonce, createCipheriv("aes-256-ctr", secret, nonce).update(text)]);
}

/** The answer names no expiry, so the provider reads the file again before each call. */
function credentialsJson({ accessKeyId, accessKeySecret, securityToken }: RoleKey): string {
  return JSON.stringify({
    mode: "StsToken",
    access_key_id: accessKeyId,
    access_key_secret: accessKeySecret,
    sts_token: securityToken,
  });
}

function renewalDelay({ expiresAt }: RoleKey): number {
  return clamp((expiresAt - Date.now()) / RENEWALS_PER_LIFE, 1000, 600_000);
}

/**
 * Gives the provider a role's key through a profile, and keeps that key fresh until it is closed.
 * The provider cannot be left to do this: it reads an OIDC token and a `credentials_uri` only once, and its
 * `assume_role` renews with the instance role's first key. This way it also never holds the server's own key.
 */
export async function openRoleProfile(
  assumeRole: AssumeRole,
  log: (text: string) => void,
): Promise<EngineCredentials> {
  const { key: first, seconds } = await longestSession(assumeRole, log);
  let key = first;
  const folder = await mkdtemp(join(tmpdir(), "slipway-role-"));
  const keyFile = join(folder, "key");
  const readerFile = join(folder, "read.js");
  const profileFile = join(folder, "config.json");
  const secret = randomBytes(32);
  const store = (): Promise<void> => writeFileAtomic(keyFile, seal(credentialsJson(key), secret));
  await store();
  await writeFile(readerFile, READER);
  await writeFile(profileFile, JSON.stringify(PROFILES));
  const closing = new AbortController();

  async function keepFresh(): Promise<void> {
    while (await sleep(renewalDelay(key), true, { signal: closing.signal }).catch(() => false)) {
      try {
        key = await assumeRole(seconds);
        await store();
      } catch (error) {
        const cause = isAppError(error) ? error.problem.params?.code : messageOf(error);
        if (!closing.signal.aborted) log(`The role's key could not be renewed (${cause}). Trying again.`);
      }
    }
  }

  const renewing = keepFresh();
  return {
    env: {
      ALIBABA_CLOUD_PROFILE: "slipway",
      ALIBABA_CLOUD_CREDENTIALS_FILE: profileFile,
      SLIPWAY_NODE: process.execPath,
      SLIPWAY_ROLE_KEY_FILE: keyFile,
      SLIPWAY_ROLE_KEY_READER: readerFile,
      SLIPWAY_ROLE_KEY_SECRET: secret.toString("hex"),
    },
    async close() {
      closing.abort();
      await renewing;
      await rm(folder, { recursive: true, force: true });
    },
  };
}
