import { attempt } from "es-toolkit";
import { parse, type ParseError, printParseErrorCode, stripComments } from "jsonc-parser";
import { isNode, LineCounter, parseDocument, visit } from "yaml";
import { AppError, found, ifRefused, invalid, messageOf } from "@/lib/platform/errors";
import { MAX_FILE_BYTES, MAX_INPUT_BYTES } from "@/lib/platform/sizes";
import { type FileIssue, type Issue, joinPath } from "@/lib/platform/issues";
import { isObject, type Json, type JsonObject } from "@/lib/platform/json";
import { BLUEPRINT_IDS, loadBlueprint } from "../registry";
import type { ForeignResource } from "./foreign";
import { readOwnFormat } from "./own-format";
import type { Kind, LoadedSpec } from "./spec-file";
import { pulumiResources, terraformStateResources } from "./states";
import { parseTerraform, terraformResources } from "./terraform";
import { translateResources } from "./translate";
const MOST_RESOURCES = 5000;
const TERRAFORM_BLOCK =
  /^[ \t]*(?:(?:resource|variable|provider|data|module)[ \t]+["\w].*|locals[ \t]*|terraform[ \t]*)\{/m;

function refusal(code: string, params?: Issue["params"], line?: number): AppError {
  const issue: FileIssue = { path: "", code, params, line };
  return invalid([issue]);
}

/** Undoes what copying from a web page or a chat adds, and keeps every line's number. */
function asWritten(text: string): string {
  return text
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n")
    .replace(/^(\s*)```\w*(\n[^]*\n)```\s*$/, "$1$2")
    .replace(/^[ \u00A0]+|[:-]\u00A0/gm, (spacing) => spacing.replaceAll("\u00A0", " "));
}

interface Parsed {
  content: Json;
  /** The line of a path, or of the nearest thing around it that the file has. */
  lineOf?(path: string): number | undefined;
}

function parseYaml(text: string): Parsed {
  // Its parser is too slow for more, and only Slipway's own files are YAML.
  if (Buffer.byteLength(text) > MAX_INPUT_BYTES) throw refusal("yamlTooLarge");
  const lines = new LineCounter();
  const document = parseDocument(text, { lineCounter: lines, prettyErrors: false, merge: true });
  const [syntax] = document.errors;
  if (syntax) throw refusal("syntax", { message: syntax.message }, lines.linePos(syntax.pos[0]).line);
  visit(document, {
    // As a number, version 1.30 would become 1.3. The field's reader knows which is meant.
    Scalar(_key, node) {
      if (typeof node.value === "number") node.value = node.source;
    },
  });
  const [error, content] = attempt((): Json => document.toJS());
  if (error) throw refusal("syntax", { message: messageOf(error) });
  return {
    content,
    lineOf(path) {
      const keys = path.split(".");
      const node = keys
        .map((_key, dropped) => document.getIn(keys.slice(0, keys.length - dropped), true))
        .find(isNode);
      return node?.range ? lines.linePos(node.range[0]).line : undefined;
    },
  };
}

function parseJson(text: string): Parsed {
  const errors: ParseError[] = [];
  const [tooDeep, content] = attempt((): Json => parse(text, errors, { allowTrailingComma: true }));
  if (tooDeep) throw refusal("tooComplex");
  const [syntax] = errors;
  if (syntax)
    throw refusal(
      "syntax",
      { message: printParseErrorCode(syntax.error) },
      text.slice(0, syntax.offset).split("\n").length,
    );
  const isOwn = isObject(content) && "spec" in content;
  const located = attempt(() => parseYaml(stripComments(text, " ")))[1];
  return isOwn && located ? located : { content, lineOf: located?.lineOf };
}

async function parseAny(text: string): Promise<Parsed> {
  if (/^\s*[{[]/.test(stripComments(text.slice(0, MAX_INPUT_BYTES)))) return parseJson(text);
  // A script inside a spec file can hold anything.
  return TERRAFORM_BLOCK.test(text) && !/^spec:/m.test(text)
    ? { content: await parseTerraform(text) }
    : parseYaml(text);
}

function resourcesIn(content: JsonObject, kinds: Kind[]): ForeignResource[] {
  if (isObject(content.deployment)) return pulumiResources(content.deployment);
  if (Array.isArray(content.resources)) return terraformStateResources(content);
  if (["resource", "module", "variable", "data", "provider", "locals"].some((block) => block in content))
    return terraformResources(content);
  const bodies = kinds.flatMap(({ blueprint: { translation, coverage } }) =>
    Object.entries(translation?.bodiesIn?.(content) ?? {}).map(([address, properties]) => ({
      type: found(coverage[0]).type,
      address,
      properties,
    })),
  );
  if (bodies.length === 0) throw refusal("notASpecFile");
  return bodies;
}

async function specsIn(content: Json): Promise<LoadedSpec[]> {
  if (!isObject(content)) throw refusal("notASpecFile");
  if (isObject(content.spec)) return [await readOwnFormat(content)];
  const kinds = await Promise.all(
    BLUEPRINT_IDS.map(async (id) => ({ id, blueprint: await loadBlueprint(id) })),
  );
  try {
    const resources = resourcesIn(content, kinds);
    if (resources.length > MOST_RESOURCES) throw refusal("maxItems", { limit: MOST_RESOURCES });
    return translateResources(kinds, resources).map(({ notes, ...spec }) => ({
      ...spec,
      notes: notes.map((note) => ({ ...note, path: note.path && joinPath(spec.address, note.path) })),
    }));
  } catch (error) {
    throw error instanceof RangeError ? refusal("tooComplex") : error;
  }
}

/** Reads a spec file, a Terraform configuration or state, a Pulumi stack export, or a document of a cloud's own API. */
export async function readSpecs(text: string): Promise<LoadedSpec[]> {
  if (Buffer.byteLength(text) > MAX_FILE_BYTES) throw new AppError("fileTooLarge");
  const { content, lineOf } = await parseAny(asWritten(text));
  const located = (issues: FileIssue[] = []): FileIssue[] =>
    issues.map((issue) => ({ line: issue.path ? lineOf?.(issue.path) : undefined, ...issue }));
  const specs = await specsIn(content).catch(
    ifRefused(({ issues }) => Promise.reject(invalid(located(issues)))),
  );
  return specs.map((spec) => ({ ...spec, notes: located(spec.notes) }));
}
