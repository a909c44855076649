import { uniq } from "es-toolkit";
import * as z from "zod";

/** Every tested CLI takes the first name of an option. Only the newer ones take the second. */
const SPELLINGS = [
  ["s3ForcePathStyle", "use_path_style"],
  ["disableSSL", "disable_https"],
] as const;

/** A flag is read as Go reads it. */
const Flag = z.stringbool({ truthy: ["true", "t", "1"], falsy: ["false", "f", "0"] });

/** Rewrites a bucket's address to the one spelling that Slipway and every tested CLI read alike. */
export const StateAddress = z.url({ protocol: /^s3$/ }).transform((address, { issues }) => {
  const url = new URL(address);
  for (const names of SPELLINGS) {
    const typed = names.flatMap((name) => url.searchParams.getAll(name));
    if (typed.length === 0) continue;
    const [value, ...others] = uniq(typed.map((text) => Flag.safeParse(text).data));
    if (value === undefined || others.length > 0) issues.push({ code: "custom", input: address });
    url.searchParams.delete(names[1]);
    url.searchParams.set(names[0], String(value));
  }
  return url.href;
});
