import { attempt } from "es-toolkit";
import { type Document, isNode, isScalar, LineCounter, parseAllDocuments, visit } from "yaml";
import { messageOf } from "@/lib/platform/errors";
import type { Json } from "@/lib/platform/json";
import { MAX_INPUT_BYTES } from "@/lib/platform/sizes";
import { type Parsed, refusal } from "./parsed";

/** The parser searches the document for each alias's anchor. */
const MAX_ALIASES = 100;
const MAX_DOCUMENTS = 200;

function parsedOf(document: Document, lines: LineCounter): Parsed {
  const fault = (message: string, offset = 0): Error =>
    refusal("syntax", { params: { message }, line: lines.linePos(offset).line });
  const [syntax] = document.errors;
  if (syntax) throw fault(syntax.message, syntax.pos[0]);
  let aliases = 0;
  visit(document, {
    Alias() {
      if (++aliases > MAX_ALIASES) throw refusal("tooManyAliases", { params: { limit: MAX_ALIASES } });
    },
    Map(_key, { items }) {
      const seen = new Set<unknown>();
      for (const { value, range } of items.map(({ key }) => key).filter(isScalar)) {
        if (seen.has(value)) throw fault("Map keys must be unique", range?.[0]);
        seen.add(value);
      }
    },
    // As a number, version 1.30 would become 1.3, so each field decides how to read the text.
    Scalar(_key, node) {
      if (typeof node.value === "number") node.value = node.source;
    },
  });
  const [error, content] = attempt((): Json => document.toJS());
  if (error) throw refusal("syntax", { params: { message: messageOf(error) } });
  return {
    content,
    firstLine: lines.linePos(document.contents?.range?.[0] ?? 0).line,
    lineAt(keys) {
      const node = document.getIn(keys, true);
      return isNode(node) && node.range ? lines.linePos(node.range[0]).line : undefined;
    },
  };
}

/** Parses each document of the text. An empty one, as after a closing `---`, is left out. */
export function parseYaml(text: string): Parsed[] {
  // The YAML parser is too slow for larger files, and only Slipway's own files are YAML.
  if (Buffer.byteLength(text) > MAX_INPUT_BYTES) throw refusal("yamlTooLarge");
  const lineCounter = new LineCounter();
  // The parser's check for unique keys takes quadratic time, so the visitor above does it.
  const documents = parseAllDocuments(text, {
    lineCounter,
    prettyErrors: false,
    merge: true,
    uniqueKeys: false,
  });
  if (documents.length > MAX_DOCUMENTS) throw refusal("maxItems", { params: { limit: MAX_DOCUMENTS } });
  return documents
    .map((document) => parsedOf(document, lineCounter))
    .filter(({ content }) => content !== null);
}
