import { isEqual, sortBy } from "es-toolkit";
import { castArray } from "es-toolkit/compat";
import { isObject, type Json, type JsonObject, objectOrEmpty } from "@/lib/platform/json";
import { parseJson } from "../parse-json";
import { refusal } from "../parsed";
import type { SourceFile } from "../spec-file";
import { isConfiguration, isOverride, isValues, PRECEDENCE, precedenceOf } from "./file-names";
import { parseHcl } from "./syntax";

/** A folder holds the blocks from all of a module's files, in Terraform's JSON form. */
export interface Folder {
  /** Resources are keyed by address, such as `alicloud_vpc.main`. */
  resources: Map<string, JsonObject>;
  variables: Map<string, JsonObject>;
  locals: Map<string, Json>;
  /** Providers are keyed by name, or by name and alias. */
  providers: Map<string, JsonObject>;
  modules: string[];
  /** Inputs are the values that the `.tfvars` files set. */
  inputs: Map<string, Json>;
  /** Attachments are the other files, which `file` and `templatefile` read. */
  attachments: SourceFile[];
}

export function blocksIn(value: Json | undefined): JsonObject[] {
  return castArray(value ?? []).filter(isObject);
}

/** The JSON form lets each level of labels be a list. */
function labelled(value: Json | undefined): [string, JsonObject][] {
  return blocksIn(value)
    .flatMap((level) => Object.entries(level))
    .flatMap(([label, bodies]) => blocksIn(bodies).map((body): [string, JsonObject] => [label, body]));
}

export function emptyFolder(): Folder {
  return {
    resources: new Map(),
    variables: new Map(),
    providers: new Map(),
    locals: new Map(),
    inputs: new Map(),
    modules: [],
    attachments: [],
  };
}

/** Only an override file may name a block again. Its arguments then replace the first one's. */
export function addBlocks(folder: Folder, content: JsonObject, overrides = false): Folder {
  function add(blocks: Map<string, JsonObject>, value: string, body: JsonObject): void {
    if (blocks.has(value) && !overrides) throw refusal("duplicate", { params: { value } });
    blocks.set(value, { ...blocks.get(value), ...body });
  }
  for (const [type, named] of labelled(content.resource))
    for (const [name, body] of labelled(named)) add(folder.resources, `${type}.${name}`, body);
  for (const [name, body] of labelled(content.variable)) add(folder.variables, name, body);
  for (const [name, body] of labelled(content.provider))
    add(folder.providers, body.alias ? `${name}.${body.alias}` : name, body);
  for (const [name, value = null] of blocksIn(content.locals).flatMap((block) => Object.entries(block)))
    folder.locals.set(name, value);
  folder.modules.push(...labelled(content.module).map(([name]) => name));
  return folder;
}

/** Texts in a `.tfvars.json` file are not templates, so their `${` and `%{` are escaped. */
function escaped(value: Json): Json {
  return JSON.parse(JSON.stringify(value).replace(/([$%])\{/g, "$1$1{"));
}

export async function readFolder(files: SourceFile[]): Promise<Folder> {
  const folder = emptyFolder();
  const named = files.length > 1;
  const contentOf = async (file: SourceFile): Promise<JsonObject> =>
    /\.json$/i.test(file.name)
      ? objectOrEmpty(parseJson(file.text, named ? file.name : "").content)
      : parseHcl(file, named);

  const configurations = files.filter(({ name }) => isConfiguration(name));
  for (const file of sortBy(configurations, [({ name }) => Number(isOverride(name)), "name"]))
    addBlocks(folder, await contentOf(file), isOverride(file.name));

  const valueFiles = files.filter(({ name }) => isValues(name));
  const setByName = new Set<string>();
  for (const file of sortBy(valueFiles, [({ name }) => precedenceOf(name), "name"])) {
    for (const [variable, given = null] of Object.entries(await contentOf(file))) {
      const value = /\.json$/i.test(file.name) ? escaped(given) : given;
      // Uploaded files have no order, so two named `.tfvars` files must not disagree.
      if (setByName.has(variable) && !isEqual(folder.inputs.get(variable), value))
        throw refusal("setTwice", { path: file.name, params: { variable } });
      if (precedenceOf(file.name) === PRECEDENCE.named) setByName.add(variable);
      folder.inputs.set(variable, value);
    }
  }
  folder.attachments = files.filter(({ name }) => !isConfiguration(name) && !isValues(name));
  return folder;
}
