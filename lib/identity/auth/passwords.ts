import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";

/** The cost is one of OWASP's scrypt settings. A stored hash names the version, so that a later cost can differ. */
const VERSION = "scrypt1";
const COST = { N: 2 ** 15, r: 8, p: 3, maxmem: 64 * 1024 * 1024 };

function stretch(password: string, salt: string): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    scrypt(password.normalize("NFKC"), salt, 32, COST, (error, key) =>
      error ? reject(error) : resolve(key),
    );
  });
}

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16).toString("hex");
  return [VERSION, salt, (await stretch(password, salt)).toString("hex")].join(".");
}

/** Takes as long without a hash as with one, so that timing does not tell who has an account. */
export async function verifyPassword(password: string, hash: string | null | undefined): Promise<boolean> {
  const [version, salt = "", expected = ""] = hash?.split(".") ?? [];
  const actual = await stretch(password, salt);
  return version === VERSION && timingSafeEqual(actual, Buffer.from(expected, "hex"));
}
