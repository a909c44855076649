import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The files under a folder that hold the text, as it is or in base64. */
export function filesHolding(folder, text) {
  const needles = [text, Buffer.from(text).toString("base64").replace(/.?=+$/, "")];
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((file) => needles.some((needle) => readFileSync(file).includes(needle)));
}
