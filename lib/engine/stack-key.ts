import { createCipheriv, pbkdf2, randomBytes } from "node:crypto";
import { promisify } from "node:util";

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
