import { readFileSync } from "node:fs";
import { join } from "node:path";
import { memoize } from "es-toolkit";
import ts from "typescript";
import { PACKAGE_ROOT } from "@/lib/platform/paths";
import type { Shape, ShapeObject } from "@/lib/spec/shape";

export type ShapeReader = (type: string) => ShapeObject;

function findInterface(node: ts.Node, [name, ...rest]: string[]): ts.InterfaceDeclaration | undefined {
  return node.forEachChild((child) => {
    if (ts.isInterfaceDeclaration(child) && child.name.text === name && rest.length === 0) return child;
    if (ts.isModuleDeclaration(child) && child.name.text === name && child.body)
      return findInterface(child.body, rest);
    return undefined;
  });
}

function marked(name: string, required: boolean, deprecated: boolean): string {
  return name + (deprecated ? "~" : required ? "!" : "");
}

/** Reads resources' inputs from a Pulumi Node.js SDK's TypeScript files. */
export function fromSdk(folder: string, extension: string): ShapeReader {
  const parse = memoize((module: string) =>
    ts.createSourceFile(
      module,
      readFileSync(join(folder, module + extension), "utf8"),
      ts.ScriptTarget.Latest,
      true,
    ),
  );

  function ofType(node: ts.TypeNode | undefined): Shape {
    if (!node) throw new Error("A property has no type");
    if (ts.isUnionTypeNode(node)) return ofType(node.types[0]);
    if (ts.isArrayTypeNode(node)) return [ofType(node.elementType)];
    if (ts.isTypeLiteralNode(node)) return node.getText().includes("boolean") ? "flags" : "map";
    if (!ts.isTypeReferenceNode(node)) return node.getText();
    if (node.typeArguments) return ofType(node.typeArguments[0]);
    return ofInterface("types/input", node.getText().split(".").slice(1));
  }

  function ofInterface(module: string, path: string[]): ShapeObject {
    const declaration = findInterface(parse(module), path);
    if (!declaration) throw new Error(`The SDK has no ${path.join(".")}`);
    return Object.fromEntries(
      declaration.members
        .filter(ts.isPropertySignature)
        .map((member) => [
          marked(member.name.getText(), !member.questionToken, Boolean(ts.getJSDocDeprecatedTag(member))),
          ofType(member.type),
        ]),
    );
  }

  return (type) => {
    const [, module = "", name] = type.split(":");
    return ofInterface(module, [`${name}Args`]);
  };
}

interface SchemaProperty {
  type?: string;
  $ref?: string;
  items?: SchemaProperty;
  deprecationMessage?: string;
}

interface Schema {
  types: Record<string, { properties?: Record<string, SchemaProperty>; required?: string[] }>;
  resources: Record<string, { inputProperties?: Record<string, SchemaProperty>; requiredInputs?: string[] }>;
}

/** Reads resources' inputs from a provider's `schema.json`. */
export function fromSchema(file: string): ShapeReader {
  const schema: Schema = JSON.parse(readFileSync(file, "utf8"));

  function ofProperty({ type = "string", $ref, items }: SchemaProperty): Shape {
    const named = $ref && schema.types[$ref.replace("#/types/", "")];
    if (named) return ofObject(named.properties, named.required);
    return items ? [ofProperty(items)] : ({ integer: "number", object: "map" }[type] ?? type);
  }

  function ofObject(properties: Record<string, SchemaProperty> = {}, required: string[] = []): ShapeObject {
    return Object.fromEntries(
      Object.entries(properties).map(([name, property]) => [
        marked(name, required.includes(name), Boolean(property.deprecationMessage)),
        ofProperty(property),
      ]),
    );
  }

  return (type) => ofObject(schema.resources[type]?.inputProperties, schema.resources[type]?.requiredInputs);
}

export const alicloudShape = fromSdk(join(PACKAGE_ROOT, "node_modules/@pulumi/alicloud"), ".d.ts");
