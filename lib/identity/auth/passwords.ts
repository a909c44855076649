import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";
import { eq } from "drizzle-orm";
import { RateLimiterPostgres } from "rate-limiter-flexible";
import type { Db } from "@/lib/platform/db/connection";
import { rateLimiter, throttle } from "@/lib/platform/db/rate-limit";
import { rowWhere } from "@/lib/platform/db/rows";
import { digest } from "../core/codes";
import { users } from "../tables";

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
async function verifyPassword(password: string, hash: string | null | undefined): Promise<boolean> {
  const [version, salt = "", expected = ""] = hash?.split(".") ?? [];
  const actual = await stretch(password, salt);
  return version === VERSION && timingSafeEqual(actual, Buffer.from(expected, "hex"));
}

const WINDOW_SECONDS = 15 * 60;

/** The pair of email and address has the tightest limit, so that a stranger cannot cheaply lock a person out everywhere. */
const MAX_FAILURES = { pair: 5, address: 50, email: 50 };

function limitsOf(db: Db, email: string, address: string): { key: string; limiter: RateLimiterPostgres }[] {
  return (["pair", "address", "email"] as const).map((keyPrefix) => ({
    key: digest({ pair: `${address} ${email}`, address, email }[keyPrefix]),
    limiter: rateLimiter(db, { keyPrefix, points: MAX_FAILURES[keyPrefix], duration: WINDOW_SECONDS }),
  }));
}

/** Guesses at an old password do not count against a new one. An address that guesses at many accounts stays limited. */
export async function forgetFailures(db: Db, email: string, address = ""): Promise<void> {
  for (const { limiter, key } of limitsOf(db, email, address))
    if (limiter.keyPrefix !== "address") await limiter.delete(key);
}

/** Checks a password, unless too many have been wrong. An attempt is counted first, so that parallel guesses count too. */
export async function isRightPassword(
  db: Db,
  { email, password, address = "" }: { email: string; password: string; address?: string },
): Promise<boolean> {
  const limits = limitsOf(db, email, address);
  for (const { limiter, key } of limits) await throttle(limiter, key);
  const user = await rowWhere(db, users, eq(users.email, email));
  if (!(await verifyPassword(password, user?.passwordHash))) return false;
  for (const [index, { limiter, key }] of limits.entries())
    await (index === 0 ? limiter.delete(key) : limiter.reward(key));
  return true;
}
