import { decode, encode, fromUint8Array, isValid, toUint8Array } from "js-base64";
import { pending } from "./placeholders";

/** Gives nothing unless the value is text in base64, which may be broken into lines. */
export function decodeScript(value: string): string | undefined {
  const joined = value.replace(/\r?\n/g, "");
  const text = isValid(joined) && decode(joined);
  return text && encode(text) === joined && !text.includes("\0") ? text : undefined;
}

/** Clouds and files hold a script as text or in base64. A compressed one, or a provider's hash of one, fits no field. */
export function plainScript(value: string): string {
  const isBinary = value !== "" && isValid(value) && fromUint8Array(toUint8Array(value)) === value;
  return decodeScript(value) ?? (isBinary ? pending("base64decode(…)") : value);
}
