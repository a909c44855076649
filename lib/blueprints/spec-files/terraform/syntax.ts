import { randomUUID } from "node:crypto";
import { getExpressionAst, parse, type TFExpressionSyntaxTree as Tree } from "@cdktn/hcl2json";
import { chunk, compact } from "es-toolkit";
import { messageOf } from "@/lib/platform/errors";
import type { Json, JsonObject } from "@/lib/platform/json";
import { refusal } from "../parsed";
import type { SourceFile } from "../spec-file";

// HashiCorp's own parser, as WebAssembly, gives Terraform's JSON form, in which each text is a template.

export type Expression =
  | { kind: "literal"; value: Json }
  | { kind: "name"; name: string }
  | { kind: "index"; source: Expression; key: Expression }
  | { kind: "splat"; source: Expression; each: Expression }
  | { kind: "call"; name: string; args: Expression[]; spread: boolean }
  | { kind: "operator"; name: string; args: Expression[] }
  | { kind: "conditional"; test: Expression; yes: Expression; no: Expression }
  | { kind: "template"; parts: Expression[] }
  | { kind: "tuple"; items: Expression[] }
  | { kind: "object"; entries: [key: Expression, value: Expression][] }
  | {
      kind: "for";
      keyName: string;
      valueName: string;
      source: Expression;
      key?: Expression;
      value: Expression;
      filter?: Expression;
      grouped: boolean;
    };

/** A splat binds each element to this name, which no identifier can have. */
export const ELEMENT = "*";

/** The parser would merge `${"$"}` into the text around it, where it reads as an escape. */
const QUOTED_SIGN = /(?<!\$)\$\{("[$%]")\}/g;

/** With `named`, a syntax error says which file it is in. */
export async function parseHcl({ name, text }: SourceFile, named: boolean): Promise<JsonObject> {
  return parse("main.tf", text.replace(QUOTED_SIGN, "$${($1)}")).catch((error) => {
    const [, line, message = ""] = /main\.tf:(\d+)\S* ([^;]+)/.exec(messageOf(error)) ?? [];
    throw refusal("syntax", {
      path: named ? name : "",
      params: { message },
      line: Number(line) || undefined,
    });
  });
}

function literal(value: Json): Expression {
  return { kind: "literal", value };
}

function traverse(source: Expression, steps: Tree.TerraformTraversalPart[]): Expression {
  return steps.reduce((inner: Expression, { type, segment }) => {
    const key =
      type === "nameTraversal" ? segment : segment.startsWith('"') ? segment.slice(1, -1) : Number(segment);
    return { kind: "index", source: inner, key: literal(key) };
  }, source);
}

function literalOf({ type, value }: Tree.LiteralValueExpressionMeta): Json {
  if (type === "string") return value.replace(/([$%])\1\{/g, "$1{");
  return type === "number" ? Number(value) : JSON.parse(value);
}

function sourceOf({ range: { start, end } }: Tree.ExpressionAst, source: Buffer): string {
  return source.toString("utf8", start.byte, end.byte);
}

/** The tree has a text as written, so parse it again to resolve its escapes, indents and `~`. */
async function quotedText(written: string): Promise<Expression> {
  if (/^"[^\\$%]*"$/.test(written)) return literal(written.slice(1, -1));
  const { text } = await parse("main.tf", `text = ${written}\n`);
  return { kind: "template", parts: [await templateOf(String(text))] };
}

/** `isBody` marks a whole template or a branch of a directive, which is not a quoted text. */
async function expressionOf(node: Tree.ExpressionType, source: Buffer, isBody = false): Promise<Expression> {
  if (node.type === "template" && !isBody) return quotedText(node.meta.value);
  const { children } = node;
  const isDirective =
    (node.type === "conditional" || node.type === "for") && node.meta.value.startsWith("%{");
  const parts: Expression[] = [];
  for (const child of children)
    parts.push(await expressionOf(child, source, isDirective && parts.length > 0));
  const [first = { kind: "name", name: ELEMENT }, second = first, third = first] = parts;
  switch (node.type) {
    case "literalValue":
      return literal(literalOf(node.meta));
    case "scopeTraversal": {
      const [root, ...steps] = node.meta.traversal;
      return traverse({ kind: "name", name: root?.segment ?? "" }, steps);
    }
    case "relativeTraversal":
      return traverse(first, node.meta.traversal);
    case "index":
      return { kind: "index", source: first, key: second };
    case "splat":
      return { kind: "splat", source: first, each: second };
    case "function":
      return {
        kind: "call",
        name: node.meta.name,
        args: parts,
        spread: Boolean(node.meta.expandedFinalArgument),
      };
    case "unaryOp":
    case "binaryOp":
      return { kind: "operator", name: node.meta.operator, args: parts };
    case "conditional":
      return { kind: "conditional", test: first, yes: second, no: third };
    case "template":
      return { kind: "template", parts };
    case "tuple":
      return { kind: "tuple", items: parts };
    case "object":
      return {
        kind: "object",
        entries: chunk(parts, 2).map(([key = first, value = first], index) => {
          // The tree gives a bare key only as its place in the source.
          const written = children[2 * index];
          return [written?.children.length === 0 ? literal(sourceOf(written, source)) : key, value];
        }),
      };
    case "for": {
      const { keyVar: keyName, valVar: valueName, keyExpression, groupedValue: grouped } = node.meta;
      const [key, value = first, filter] = keyExpression ? parts.slice(1) : [undefined, ...parts.slice(1)];
      return { kind: "for", keyName, valueName, source: first, key, value, filter, grouped };
    }
    default:
      // The other nodes are brackets, the element of a splat, and the loop of a template.
      return joinedIfLoop(node, first);
  }
}

function joinedIfLoop({ type }: Tree.ExpressionAst, inner: Expression): Expression {
  return type === "templateJoin"
    ? { kind: "call", name: "join", args: [literal(""), inner], spread: false }
    : inner;
}

export function isTemplate(text: string): boolean {
  return text.includes("${") || text.includes("%{");
}

/** The parser takes a template only as a heredoc. The full stop protects the last newline from `~}`. */
const ENDING = ".\n";

function asHeredoc(text: string): string {
  const marker = `END-${randomUUID()}`;
  return `<<${marker}\n${text}${ENDING}${marker}\n`;
}

async function templateOf(text: string): Promise<Expression> {
  const source = asHeredoc(text);
  const tree = await getExpressionAst("main.tf", source);
  const whole = tree && (await expressionOf(tree, Buffer.from(source), true));
  if (whole?.kind !== "template") throw new Error("A heredoc is always a template.");
  const last = whole.parts.at(-1);
  const rest = last?.kind === "literal" ? String(last.value).slice(0, -ENDING.length) : "";
  const parts = compact([...whole.parts.slice(0, -1), rest && literal(rest)]);
  // A lone interpolation keeps its type.
  const [only, another] = parts;
  return only && !another && text.startsWith("${") ? only : { kind: "template", parts };
}

/** Parses a text of the JSON form, and gives nothing if it is invalid. */
export function parseTemplate(text: string): Promise<Expression | undefined> {
  return templateOf(text).catch(() => undefined);
}

/** Parses the file that `templatefile` reads, and gives nothing if it is invalid. */
export function parseTemplateFile({ name, text }: SourceFile): Promise<Expression | undefined> {
  return parseHcl({ name, text: `text = ${asHeredoc(text)}` }, false).then(
    (content) => parseTemplate(String(content.text).slice(0, -ENDING.length)),
    () => undefined,
  );
}
