import { readFileSync, writeFileSync } from "node:fs";

/** Writes a generated file or, with `--check`, fails if it is out of date. */
export function writeGenerated(file: string, content: object): void {
  const text = `${JSON.stringify(content, undefined, 1)}\n`;
  if (!process.argv.includes("--check")) writeFileSync(file, text);
  else if (readFileSync(file, "utf8") !== text)
    throw new Error(`${file} is out of date. Run \`npm run generate\`.`);
}
