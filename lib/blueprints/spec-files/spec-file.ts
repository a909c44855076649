import { get } from "es-toolkit/compat";
import { type Document, isNode, LineCounter, parseDocument, stringify, visit } from "yaml";
import * as z from "zod";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import { Region } from "@/lib/clouds/region";
import { JsonObjectInput, MAX_INPUT_BYTES, TypedText } from "@/lib/platform/input";
import { isError, isLeftOpen, type Issue, joinPath, rootOf, toIssues } from "@/lib/platform/issues";
import { isObject, type JsonObject } from "@/lib/platform/json";
import { shareable } from "@/lib/spec/reusable";

export interface SpecFile {
  name?: string;
  region?: string;
  spec: JsonObject;
}

/** An issue whose path is the file's own. */
export interface FileIssue extends Issue {
  line?: number;
}

/** `file` is there unless an issue is an error. */
export interface FileReading {
  file?: SpecFile;
  issues: FileIssue[];
}

/** A blueprint together with its id. */
interface Kind {
  id: string;
  blueprint: Blueprint;
}

const Envelope = z.strictObject({
  blueprint: TypedText.toLowerCase(),
  specVersion: z.coerce.number().int().min(1).default(1),
  name: z.string().optional(),
  region: Region.optional(),
  spec: JsonObjectInput,
});

export function writeSpecFile(
  { id, blueprint }: Kind,
  { name, region, spec }: SpecFile,
  format: "yaml" | "json",
): string {
  const document = {
    blueprint: id,
    specVersion: blueprint.specVersion,
    name: name || undefined,
    region,
    spec: shareable(blueprint.fields, spec),
  };
  return format === "json"
    ? `${JSON.stringify(document, null, 2)}\n`
    : stringify(document, { aliasDuplicateObjects: false, lineWidth: 0 });
}

function refusal(code: string, params?: Issue["params"], line?: number): FileReading {
  return { issues: [{ path: "", code, params, line }] };
}

/** The line of a path, or of the nearest thing around it that the file has. */
function lineOf(document: Document, lines: LineCounter, path: string): number | undefined {
  const keys = path.split(".");
  const node = keys
    .map((_key, dropped) => document.getIn(keys.slice(0, keys.length - dropped), true))
    .find(isNode);
  return node?.range ? lines.linePos(node.range[0]).line : undefined;
}

function readSpec(
  { blueprint }: Kind,
  raw: JsonObject,
  origin: (path: string) => string,
): { spec: JsonObject; issues: Issue[] } {
  const given = shareable(blueprint.fields, raw);
  const { values, issues, dropped } = blueprint.read(given);
  // A rule across fields leaves the values in place, so the wizard can show it at its field.
  const faults = issues.filter(
    (issue) => isError(issue) && !isLeftOpen(issue) && get(values, rootOf(issue.path)) === undefined,
  );
  const secrets = Object.keys(raw).filter((name) => blueprint.fields[name]?.control.kind === "secret");
  const notes = [
    ...dropped.map((path) => ({ path, code: "doesNotApply", warning: true })),
    ...secrets.map((path) => ({ path, code: "secretLeftOut", warning: true })),
  ];
  return {
    spec: values,
    issues: [...faults, ...notes].map((issue) => ({ ...issue, path: origin(issue.path) })),
  };
}

function readDocument(kind: Kind, content: JsonObject): FileReading {
  const translation = kind.blueprint.translate(content);
  if (translation) {
    const { spec, issues } = readSpec(kind, translation.spec, (path) => translation.origins[path] ?? path);
    return {
      file: { spec },
      issues: [...issues, ...translation.skipped.map((path) => ({ path, code: "notTaken", warning: true }))],
    };
  }
  if (!isObject(content.spec)) return refusal("notASpecFile");
  const { data, error } = Envelope.safeParse(content);
  if (error) return { issues: toIssues(error) };
  if (data.blueprint !== kind.id)
    return {
      issues: [
        { path: "blueprint", code: "otherBlueprint", params: { found: data.blueprint, expected: kind.id } },
      ],
    };
  if (data.specVersion > kind.blueprint.specVersion)
    return { issues: [{ path: "specVersion", code: "newerSpec" }] };
  const { spec, issues } = readSpec(kind, kind.blueprint.migrate(data.spec, data.specVersion), (path) =>
    joinPath("spec", path),
  );
  return { file: { name: data.name, region: data.region, spec }, issues };
}

/** Undoes what copying from a web page or a chat adds, and keeps every line's number. */
function asWritten(text: string): string {
  return text
    .replace(/\r\n?/g, "\n")
    .replace(/^(\s*)```\w*(\n[^]*\n)```\s*$/, "$1$2")
    .replace(/^[ \u00A0]+|[:-]\u00A0/gm, (spacing) => spacing.replaceAll("\u00A0", " "));
}

/** Reads a spec file in YAML or JSON, or a document in the cloud's own format. */
export function readSpecText(kind: Kind, text: string): FileReading {
  if (text.length > MAX_INPUT_BYTES || new Blob([text]).size > MAX_INPUT_BYTES)
    return refusal("fileTooLarge");
  const lines = new LineCounter();
  const document = parseDocument(asWritten(text), { lineCounter: lines, prettyErrors: false, merge: true });
  const [syntax] = document.errors;
  if (syntax) return refusal("syntax", { message: syntax.message }, lines.linePos(syntax.pos[0]).line);
  visit(document, {
    // As a number, version 1.30 would become 1.3. The field's reader knows which is meant.
    Scalar(_key, node) {
      if (typeof node.value === "number") node.value = node.source;
    },
  });
  let content: JsonObject;
  try {
    content = JsonObjectInput.parse(document.toJS());
  } catch (error) {
    return error instanceof ReferenceError
      ? refusal("syntax", { message: error.message })
      : refusal("notASpecFile");
  }
  const { file, issues } = readDocument(kind, content);
  return {
    file: issues.some(isError) ? undefined : file,
    issues: issues.map((issue) => ({
      ...issue,
      line: issue.path ? lineOf(document, lines, issue.path) : undefined,
    })),
  };
}

export async function readSpecFile(kind: Kind, file: Blob): Promise<FileReading> {
  if (file.size > MAX_INPUT_BYTES) return refusal("fileTooLarge");
  const bytes = await file.arrayBuffer();
  let text: string;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return refusal("notUtf8");
  }
  return readSpecText(kind, text);
}
