// Writes the JSON Schema of what each operation returns, from its type. With --check, it only compares.
import ts from "typescript";
import { found } from "@/lib/platform/errors";
import { writeGenerated } from "./generated";

const [SOURCE, TARGET] = ["lib/entry/api/operations.ts", "lib/entry/api/answers.generated.json"];
const { options } = ts.parseJsonConfigFileContent(
  ts.readConfigFile("tsconfig.json", ts.sys.readFile).config,
  ts.sys,
  ".",
);
const program = ts.createProgram([SOURCE], { ...options, incremental: false });
const checker = program.getTypeChecker();
const named = new Map<string, ts.Type>();
const schemas: Record<string, object> = {};

function is(type: ts.Type, flags: ts.TypeFlags): boolean {
  return (type.flags & flags) !== 0;
}

function membersOf(type: ts.Type): ts.Type[] {
  return type.isUnion() ? type.types : [type];
}

function objectSchema(type: ts.Type): object {
  const properties: Record<string, object> = {};
  const required: string[] = [];
  for (const property of type.getProperties()) {
    const own = checker.getTypeOfSymbol(property);
    const description = ts.displayPartsToString(property.getDocumentationComment(checker)) || undefined;
    properties[property.name] = { ...schemaOf(own), description };
    if (!membersOf(own).some((member) => is(member, ts.TypeFlags.Undefined))) required.push(property.name);
  }
  const rest = type.getStringIndexType();
  return {
    type: "object",
    properties,
    required: required.sort(),
    additionalProperties: rest && schemaOf(rest),
  };
}

function schemaOf(type: ts.Type): object {
  const all = membersOf(type).filter((member) => !is(member, ts.TypeFlags.Undefined));
  const [first] = all;
  if (!first || is(type, ts.TypeFlags.Void)) return { type: "object" };
  if (all.some((member) => member.getSymbol()?.name === "JsonObject") && all.length > 2) return {};
  if (all.every((member) => member.isStringLiteral()))
    return { type: "string", enum: all.map(({ value }) => value).sort() };
  if (all.length > 1)
    return {
      anyOf: [...new Set(all.map((member) => JSON.stringify(schemaOf(member))))]
        .sort()
        .map((text): unknown => JSON.parse(text)),
    };
  if (first.aliasSymbol?.name === "Amount") return { type: "string" };
  if (is(first, ts.TypeFlags.BooleanLike)) return { type: "boolean" };
  if (is(first, ts.TypeFlags.String | ts.TypeFlags.Number | ts.TypeFlags.Null | ts.TypeFlags.NonPrimitive))
    return { type: checker.typeToString(first) };
  if (checker.isArrayLikeType(first))
    return { type: "array", items: schemaOf(found(first.getNumberIndexType())) };
  if (!first.isClassOrInterface()) return objectSchema(first);
  // The document keeps the name Problem for a refusal.
  const name = first.symbol.name.replace(/^Problem$/, "Cause");
  if (name === "Date") return { type: "string", format: "date-time" };
  if ((named.get(name) ?? first) !== first) throw new Error(`Two types in the API are named ${name}`);
  if (!named.has(name)) schemas[name] = objectSchema(found(named.set(name, first).get(name)));
  return { $ref: `#/components/schemas/${name}` };
}

const answers: Record<string, { schema: object; paged: boolean }> = {};
for (const symbol of checker.getExportsOfModule(
  found(checker.getSymbolAtLocation(found(program.getSourceFile(SOURCE)))),
)) {
  const [call] = checker.getTypeOfSymbol(symbol).getCallSignatures();
  const type = found(checker.getAwaitedType(found(call).getReturnType()));
  answers[symbol.name] = {
    schema: schemaOf(type),
    paged: Boolean(type.getNumberIndexType()?.getProperty("id")),
  };
}

writeGenerated(TARGET, { answers, schemas });
