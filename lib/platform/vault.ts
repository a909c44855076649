import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";

const FORMAT = "v1";
const CIPHER = "aes-256-gcm";

/** The vault encrypts what must not be stored in plain text. */
export interface Vault {
  /** `owner` names the row that holds the result, so that a value copied to another row will not open. */
  seal(plain: string, owner: string): string;
  open(sealed: string, owner: string): string;
  /** Derives an independent secret for one purpose. */
  derive(purpose: string): string;
}

export function createVault(masterKey: Buffer): Vault {
  const subkey = (purpose: string): Buffer => Buffer.from(hkdfSync("sha256", masterKey, "", purpose, 32));
  const key = subkey("vault");
  return {
    seal(plain, owner) {
      const nonce = randomBytes(12);
      const cipher = createCipheriv(CIPHER, key, nonce).setAAD(Buffer.from(owner));
      const body = Buffer.concat([cipher.update(plain, "utf8"), cipher.final()]);
      return [FORMAT, ...[nonce, body, cipher.getAuthTag()].map((part) => part.toString("base64"))].join(".");
    },
    open(sealed, owner) {
      const [format, ...parts] = sealed.split(".");
      const [nonce, body, tag] = parts.map((part) => Buffer.from(part, "base64"));
      if (format !== FORMAT || !nonce || !body || !tag) throw new Error("Not a sealed value");
      const decipher = createDecipheriv(CIPHER, key, nonce, { authTagLength: 16 });
      decipher.setAAD(Buffer.from(owner)).setAuthTag(tag);
      return Buffer.concat([decipher.update(body), decipher.final()]).toString("utf8");
    },
    derive: (purpose) => subkey(`derived:${purpose}`).toString("hex"),
  };
}
