import { decode, encode, fromUint8Array, isValid, toUint8Array } from "js-base64";
import { pending } from "./placeholders";

/** No compressed script is shorter in base64, and a command such as `poweroff` only looks like base64. */
const SHORTEST_BINARY = 28;

const inOneLine = (value: string): string => value.replace(/\r?\n/g, "");

/** Gives nothing unless the value is text in base64, which may be broken into lines. */
export function decodeScript(value: string): string | undefined {
  const line = inOneLine(value);
  const text = isValid(line) && decode(line);
  return text && encode(text) === line && !text.includes("\0") ? text : undefined;
}

/** Clouds and files hold a script as text or in base64. A compressed one, or a provider's hash of one, fits no field. */
export function plainScript(value: string): string {
  const line = inOneLine(value);
  const isBinary =
    line.length >= SHORTEST_BINARY && isValid(line) && fromUint8Array(toUint8Array(line)) === line;
  return decodeScript(value) ?? (isBinary ? pending("base64decode(…)") : value);
}
