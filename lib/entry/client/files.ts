import { isUtf8 } from "node:buffer";
import { readdir, readFile, stat } from "node:fs/promises";
import { join, sep } from "node:path";
import { buffer } from "node:stream/consumers";
import type { SourceFile } from "@/lib/blueprints/spec-files/spec-file";
import { isConfiguration, PRECEDENCE, precedenceOf } from "@/lib/blueprints/spec-files/terraform/file-names";
import { messageOf } from "@/lib/platform/errors";
import { CommandError } from "./connection";

/** From a folder, this takes only the files that Terraform reads by default, because the others can hold a state or keys. */
async function pathsIn(path: string): Promise<string[]> {
  if (path === "-" || !(await stat(path)).isDirectory()) return [path];
  const names = (await readdir(path)).filter((name) => !name.startsWith("."));
  if (!names.some(isConfiguration)) throw new CommandError(`${path} holds no .tf file.`);
  return names
    .filter((name) => isConfiguration(name) || precedenceOf(name) !== PRECEDENCE.named)
    .map((name) => join(path, name));
}

async function fileAt(path: string): Promise<SourceFile> {
  const bytes = await (path === "-" ? buffer(process.stdin) : readFile(path));
  if (!isUtf8(bytes)) throw new CommandError(`${path} is not UTF-8 text. Save it as UTF-8 and try again.`);
  return { name: path.replaceAll(sep, "/"), text: bytes.toString() };
}

/** Each path is a file, a Terraform folder, or `-` for standard input. */
export async function filesAt(paths: string[]): Promise<SourceFile[]> {
  try {
    const all = (await Promise.all(paths.map(pathsIn))).flat();
    return await Promise.all([...new Set(all)].map(fileAt));
  } catch (error) {
    throw error instanceof CommandError
      ? error
      : new CommandError(`Cannot read the file: ${messageOf(error)}`);
  }
}
