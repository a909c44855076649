import { cloneDeepWith } from "es-toolkit";

const MASK = "[secret]";
/** A role's token changes during a run, so it is known only by its place in a quoted request. */
const ROLE_TOKEN = /(?<=SecurityToken(?:=|%3D)).+?(?=[&\s"]|%26|$)/g;

function spellings(secret: string): string[] {
  const plain = secret.trim();
  return [
    plain,
    JSON.stringify(plain).slice(1, -1),
    encodeURIComponent(plain.toWellFormed()),
    Buffer.from(plain).toString("base64"),
  ];
}

/** Masks the secrets in every string of a value, also as a provider's error would quote them from a request. */
export function createRedactor(secrets: string[]): <T>(value: T) => T {
  const needles = secrets
    .flatMap(spellings)
    .filter(Boolean)
    .sort((one, other) => other.length - one.length);
  const mask = (text: string): string =>
    // PostgreSQL stores no NUL in JSON.
    needles
      .reduce((masked, needle) => masked.replaceAll(needle, MASK), text)
      .replace(ROLE_TOKEN, MASK)
      .replaceAll("\0", "");
  return (value) => cloneDeepWith(value, (part) => (typeof part === "string" ? mask(part) : undefined));
}
