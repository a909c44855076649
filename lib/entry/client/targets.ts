import { groupBy, partition, pick } from "es-toolkit";
import type { SourceFile } from "@/lib/blueprints/spec-files/spec-file";
import type { DescribedSpec } from "@/lib/entry/api/spec-files";
import type { JsonObject } from "@/lib/platform/json";
import { foldText } from "@/lib/platform/typing";
import { type Api, CommandError, failingAs } from "./connection";
import { filesAt, sourcesAmong } from "./files";

export interface FileOptions {
  file: string[];
  name?: string;
  account?: string;
  region?: string;
  set?: string[];
  secret?: string[];
  expiresInDays?: string;
  costCentre?: string;
}

/** A target is one deployment that the files describe. */
export interface Target {
  name: string;
  /** It builds on these of the other targets. */
  after: string[];
  /** The server plans it from this. */
  request: JsonObject;
}

interface Described extends Pick<DescribedSpec, "native" | "references"> {
  name: string;
  files: SourceFile[];
}

function folded(name: string): string {
  return foldText(name).toLowerCase();
}

async function describedIn(api: Api, files: SourceFile[]): Promise<Described[]> {
  const specs = await api<DescribedSpec[]>("POST", "spec-files", { files }).catch(failingAs(files[0]?.name));
  return specs.map(({ name = "", native, references }) => ({
    name: folded(name),
    native,
    references,
    files,
  }));
}

/** With `--name`, one deployment is renamed, and one of several is picked. */
function chosen(all: Described[], { name }: FileOptions): Described[] {
  const names = all.map((one) => one.name).join(", ");
  if (name === undefined) {
    // A state or a Terraform folder can hold a whole account, which nobody means to deploy a second time.
    if (all.some((one) => !one.native && all.some((other) => other !== one && other.files === one.files)))
      throw new CommandError(`The files hold several resources. Pick one with --name: ${names}.`);
    return all;
  }
  const picked = all.filter((one) => all.length === 1 || one.name === folded(name));
  if (picked.length === 0) throw new CommandError(`--name must be one of: ${names}.`);
  return picked.map((one) => ({ ...one, name: folded(name) }));
}

function requireOwnNames(all: Described[]): void {
  for (const [name, alike] of Object.entries(groupBy(all, ({ name }) => name))) {
    const files = alike.map(({ files }) => files[0]?.name).join(", ");
    if (!name) throw new CommandError(`${files}: A spec needs a name. Add one, or pass --name.`);
    if (alike.length > 1) throw new CommandError(`${files}: Several specs have the name ${name}.`);
  }
}

interface Assignment {
  name: string | undefined;
  field: string;
  value: string;
}

function assignmentsIn(pairs: string[], option: string, names: string[]): Assignment[] {
  return pairs.map((pair) => {
    const [, name, field, value = ""] = /^(?:([^=:]+):)?([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!field) throw new CommandError(`${option} takes FIELD=VALUE, or NAME:FIELD=VALUE.`);
    if (name ? !names.includes(folded(name)) : names.length > 1)
      throw new CommandError(
        `Say which deployment is meant, as in ${option} ${names[0]}:${field}=…, of: ${names.join(", ")}.`,
      );
    return { name: name && folded(name), field, value };
  });
}

function secretIn({ field, value: variable, name }: Assignment): Assignment {
  const value = process.env[variable];
  if (!value)
    throw new CommandError(`--secret takes FIELD=VARIABLE, and the variable for ${field} is not set.`);
  return { name, field, value };
}

function inOrder(targets: Target[], done: string[] = []): Target[] {
  if (targets.length === 0) return [];
  const [ready, waiting] = partition(targets, ({ after }) => after.every((name) => done.includes(name)));
  if (ready.length === 0)
    throw new CommandError(
      `These build on each other in a circle: ${waiting.map(({ name }) => name).join(", ")}.`,
    );
  return [...ready, ...inOrder(waiting, [...done, ...ready.map(({ name }) => name)])];
}

/** Reads every file first, so that a fault in any of them stops the command before it plans. Gives the targets in the order of their dependencies. */
export async function targetsOf(api: Api, options: FileOptions): Promise<Target[]> {
  const described = [];
  for (const files of sourcesAmong(await filesAt(options.file)))
    described.push(...(await describedIn(api, files)));
  const wanted = chosen(described, options);
  requireOwnNames(wanted);

  const names = wanted.map(({ name }) => name);
  const values = assignmentsIn(options.set ?? [], "--set", names);
  const secrets = assignmentsIn(options.secret ?? [], "--secret", names).map(secretIn);
  const targets = wanted.map(({ name, files, references }) => {
    const own = (all: Assignment[]): JsonObject =>
      Object.fromEntries(
        all.filter((one) => (one.name ?? name) === name).map(({ field, value }) => [field, value]),
      );
    return {
      name,
      after: names.filter((other) => other !== name && references.includes(other)),
      request: {
        ...pick(options, ["account", "region", "expiresInDays"]),
        name,
        files,
        values: own(values),
        secrets: own(secrets),
        costCentreId: options.costCentre,
      },
    };
  });
  return inOrder(targets);
}
