import { attempt, once } from "es-toolkit";
import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  parse,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { LineCounter } from "yaml";
import { isObject, type Json } from "@/lib/platform/json";
import { MAX_INPUT_BYTES } from "@/lib/platform/sizes";
import { type Parsed, refusal } from "./parsed";

const OPTIONS = { allowTrailingComma: true };

function linesOf(text: string): LineCounter {
  const lines = new LineCounter();
  lines.addNewLine(0);
  for (const { index } of text.matchAll(/\n/g)) lines.addNewLine(index + 1);
  return lines;
}

/** As a number, version 1.30 would become 1.3, so each field decides how to read the text. */
function withNumbersAsWritten(node: Node, text: string): Node {
  return node.type === "number"
    ? { ...node, value: text.slice(node.offset, node.offset + node.length) }
    : { ...node, children: node.children?.map((child) => withNumbersAsWritten(child, text)) };
}

/** Comments and trailing commas are allowed. A fault is reported at `path`. */
export function parseJson(text: string, path = ""): Parsed {
  const errors: ParseError[] = [];
  const [tooDeep, content] = attempt((): Json => parse(text, errors, OPTIONS));
  if (tooDeep) throw refusal("tooComplex", { path });
  const lines = once(() => linesOf(text));
  const [syntax] = errors;
  if (syntax) {
    const { line } = lines().linePos(syntax.offset);
    throw refusal("syntax", { path, line, params: { message: printParseErrorCode(syntax.error) } });
  }
  // A larger file is a tool's output, whose lines nobody looks up.
  const tree = text.length <= MAX_INPUT_BYTES ? parseTree(text, [], OPTIONS) : undefined;
  if (!tree) return { content };
  const isOwn = isObject(content) && "spec" in content;
  return {
    content: isOwn ? structuredClone(getNodeValue(withNumbersAsWritten(tree, text))) : content,
    lineAt(keys) {
      const node = findNodeAtLocation(
        tree,
        keys.map((key) => (/^\d+$/.test(key) ? Number(key) : key)),
      );
      return node && lines().linePos(node.offset).line;
    },
  };
}
