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
  const encryptionSalt = `v1:${randomBytes(8).toString("base64")}`;
  const encrypt = await encrypterOf({ passphrase, encryptionSalt });
  return `${encryptionSalt}:${encrypt("pulumi")}`;
}

/** Encrypts as the CLI's passphrase provider does. */
export async function encrypterOf({
  passphrase,
  encryptionSalt,
}: StackKey): Promise<(text: string) => string> {
  const [, salt = ""] = encryptionSalt.split(":");
  const key = await promisify(pbkdf2)(passphrase, Buffer.from(salt, "base64"), 1_000_000, 32, "sha256");
  return (text) => {
    const nonce = randomBytes(12);
    const cipher = createCipheriv("aes-256-gcm", key, nonce);
    const sealed = Buffer.concat([cipher.update(text), cipher.final(), cipher.getAuthTag()]);
    return ["v1", nonce.toString("base64"), sealed.toString("base64")].join(":");
  };
}
