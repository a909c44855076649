import { join } from "node:path";
import ts from "typescript";
import { PACKAGE_ROOT } from "../lib/paths";
import type { Shape, ShapeObject } from "../lib/sandbox/shape";

const SDK = join(PACKAGE_ROOT, "node_modules/@pulumi/alicloud");

function parse(file: string): ts.SourceFile {
  return ts.createSourceFile(file, ts.sys.readFile(join(SDK, file)) ?? "", ts.ScriptTarget.Latest, true);
}

function findInterface(node: ts.Node, [name, ...rest]: string[]): ts.InterfaceDeclaration | undefined {
  return node.forEachChild((child) => {
    if (ts.isInterfaceDeclaration(child) && child.name.text === name && rest.length === 0) return child;
    if (ts.isModuleDeclaration(child) && child.name.text === name && child.body)
      return findInterface(child.body, rest);
    return undefined;
  });
}

const nestedTypes = parse("types/input.d.ts");

function shapeOfType(node: ts.TypeNode | undefined): Shape {
  if (!node) throw new Error("A property has no type");
  if (ts.isUnionTypeNode(node)) return shapeOfType(node.types[0]);
  if (ts.isArrayTypeNode(node)) return [shapeOfType(node.elementType)];
  if (ts.isTypeLiteralNode(node)) return "map";
  if (!ts.isTypeReferenceNode(node)) return node.getText();
  if (node.typeArguments) return shapeOfType(node.typeArguments[0]);
  return shapeOfInterface(nestedTypes, node.getText().split(".").slice(1));
}

function shapeOfInterface(file: ts.SourceFile, path: string[]): ShapeObject {
  const declaration = findInterface(file, path);
  if (!declaration) throw new Error(`The SDK has no ${path.join(".")}`);
  return Object.fromEntries(
    declaration.members.filter(ts.isPropertySignature).map((member) => {
      const mark = ts.getJSDocDeprecatedTag(member) ? "~" : member.questionToken ? "" : "!";
      return [member.name.getText() + mark, shapeOfType(member.type)];
    }),
  );
}

/** The inputs of a resource, as the installed SDK's type files state them. */
export function alicloudShape(type: string): ShapeObject {
  const [, module, name] = type.split(":");
  return shapeOfInterface(parse(`${module}.d.ts`), [`${name}Args`]);
}
