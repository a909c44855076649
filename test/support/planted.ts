import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "es-toolkit";

/** The files under a folder that hold the text, as it is or in base64. */
export function filesHolding(folder, text) {
  const needles = [text, Buffer.from(text).toString("base64").replace(/.?=+$/, "")];
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((file) => {
      // A run beside this test can remove its lock meanwhile.
      const [, content] = attempt(() => readFileSync(file));
      return needles.some((needle) => content?.includes(needle));
    });
}
