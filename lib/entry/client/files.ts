import { isUtf8 } from "node:buffer";
import { readdir, readFile, stat } from "node:fs/promises";
import { join, normalize, sep } from "node:path";
import { buffer } from "node:stream/consumers";
import { partition, sortBy, uniq } from "es-toolkit";
import type { SourceFile } from "@/lib/blueprints/spec-files/spec-file";
import { isConfiguration, PRECEDENCE, precedenceOf } from "@/lib/blueprints/spec-files/terraform/file-names";
import { messageOf } from "@/lib/platform/errors";
import { CommandError } from "./connection";

const SPEC_FILE = /\.(ya?ml|json)$/i;
const MAX_FILES = 200;

async function specFilesUnder(folder: string): Promise<string[]> {
  const entries = (await readdir(folder, { withFileTypes: true })).filter(
    ({ name }) => !name.startsWith("."),
  );
  const paths = sortBy(entries, ["name"]).map((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return specFilesUnder(path);
    if (isConfiguration(path)) throw new CommandError(`${folder} is a Terraform folder. Name it by itself.`);
    return SPEC_FILE.test(path) ? [path] : [];
  });
  return (await Promise.all(paths)).flat();
}

/** From a Terraform folder, this takes only the files that Terraform reads by default, because the others can hold a state or keys. */
async function pathsIn(path: string): Promise<string[]> {
  if (path === "-" || !(await stat(path)).isDirectory()) return [normalize(path)];
  const names = (await readdir(path)).filter((name) => !name.startsWith("."));
  const paths = names.some(isConfiguration)
    ? names
        .filter((name) => isConfiguration(name) || precedenceOf(name) !== PRECEDENCE.named)
        .map((name) => join(path, name))
    : await specFilesUnder(path);
  if (paths.length === 0) throw new CommandError(`${path} holds no .yaml, .json or .tf file.`);
  return paths;
}

async function fileAt(path: string): Promise<SourceFile> {
  const bytes = await (path === "-" ? buffer(process.stdin) : readFile(path));
  if (!isUtf8(bytes)) throw new CommandError(`${path} is not UTF-8 text. Save it as UTF-8 and try again.`);
  return { name: path.replaceAll(sep, "/"), text: bytes.toString() };
}

/** Each path is a file, a folder, or `-` for standard input. */
export async function filesAt(paths: string[]): Promise<SourceFile[]> {
  try {
    const all = uniq((await Promise.all(paths.map(pathsIn))).flat());
    if (all.length > MAX_FILES)
      throw new CommandError(`Give at most ${MAX_FILES} files. These are ${all.length}.`);
    return await Promise.all(all.map(fileAt));
  } catch (error) {
    throw error instanceof CommandError
      ? error
      : new CommandError(`Cannot read the file: ${messageOf(error)}`);
  }
}

/** Groups the files that are read together. Terraform's are one group, with the scripts and values beside them. */
export function sourcesAmong(files: SourceFile[]): SourceFile[][] {
  if (!files.some(({ name }) => isConfiguration(name))) return files.map((file) => [file]);
  const [own, terraform] = partition(
    files,
    ({ name, text }) => SPEC_FILE.test(name) && /^\W*blueprint["']?\s*:/m.test(text),
  );
  return [terraform, ...own.map((file) => [file])];
}
