import { createCipheriv, pbkdf2, randomBytes } from "node:crypto";
import { promisify } from "node:util";

export interface StackKey {
  passphrase: string;
  encryptionSalt: string;
}

/** Deriving a key is slow on purpose, so the next one is made ahead. */
export function stackKeys(): () => Promise<StackKey> {
  async function make(): Promise<StackKey> {
    const passphrase = randomBytes(32).toString("base64url");
    return { passphrase, encryptionSalt: await newEncryptionSalt(passphrase) };
  }
  let spare: Promise<StackKey> | undefined = make();
  return () => {
    const key = spare ?? make();
    spare = undefined;
    // Not at once, when it would compete with the plan that this key is for.
    setTimeout(() => (spare ??= make()), 2000).unref();
    return key;
  };
}

/**
 * The `encryptionsalt` of the CLI's passphrase provider: a salt, and a known word encrypted under the derived key.
 * Made here, it is stored before any engine uses it, and saves a start of the CLI.
 */
export async function newEncryptionSalt(passphrase: string): Promise<string> {
  const [salt, nonce] = [randomBytes(8), randomBytes(12)];
  const cipher = createCipheriv(
    "aes-256-gcm",
    await promisify(pbkdf2)(passphrase, salt, 1_000_000, 32, "sha256"),
    nonce,
  );
  const check = Buffer.concat([cipher.update("pulumi"), cipher.final(), cipher.getAuthTag()]);
  return ["v1", salt.toString("base64"), "v1", nonce.toString("base64"), check.toString("base64")].join(":");
}
