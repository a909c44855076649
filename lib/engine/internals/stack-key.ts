import { createCipheriv, createDecipheriv, pbkdf2, randomBytes } from "node:crypto";
import { promisify } from "node:util";
import pLimit from "p-limit";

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
    // The next key waits a moment, so that it does not compete with the plan that this key is for.
    setTimeout(() => (spare ??= make()), 2000).unref();
    return key;
  };
}

/**
 * Makes the CLI's `encryptionsalt`: a salt, and a known word encrypted under the derived key. Making it here saves a
 * start of the CLI, and lets it be stored before any engine uses it.
 */
export async function newEncryptionSalt(passphrase: string): Promise<string> {
  const encryptionSalt = `v1:${randomBytes(8).toString("base64")}`;
  const encrypt = await encrypterOf({ passphrase, encryptionSalt });
  return `${encryptionSalt}:${encrypt("pulumi")}`;
}

/** A derivation fills a core for 0.2 s, and two at once would leave none for the pages of a small machine. */
const oneAtATime = pLimit(1);

function derive({ passphrase, encryptionSalt }: StackKey): Promise<Buffer> {
  const [, salt = ""] = encryptionSalt.split(":");
  return oneAtATime(() =>
    promisify(pbkdf2)(passphrase, Buffer.from(salt, "base64"), 1_000_000, 32, "sha256"),
  );
}

/** Encrypts as the CLI's passphrase provider does. */
export async function encrypterOf(stackKey: StackKey): Promise<(text: string) => string> {
  const key = await derive(stackKey);
  return (text) => {
    const nonce = randomBytes(12);
    const cipher = createCipheriv("aes-256-gcm", key, nonce);
    const sealed = Buffer.concat([cipher.update(text), cipher.final(), cipher.getAuthTag()]);
    return ["v1", nonce.toString("base64"), sealed.toString("base64")].join(":");
  };
}

export async function decrypterOf(stackKey: StackKey): Promise<(ciphertext: string) => string> {
  const key = await derive(stackKey);
  return (ciphertext) => {
    const [, nonce = "", body = ""] = ciphertext.split(":");
    const sealed = Buffer.from(body, "base64");
    const decipher = createDecipheriv("aes-256-gcm", key, Buffer.from(nonce, "base64")).setAuthTag(
      sealed.subarray(-16),
    );
    return Buffer.concat([decipher.update(sealed.subarray(0, -16)), decipher.final()]).toString();
  };
}
