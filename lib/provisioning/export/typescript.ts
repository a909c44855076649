import { camelCase, union } from "es-toolkit";
import { type Declaration, isRef, type Program, PROVIDER_NAME } from "@/lib/engine/program";
import { isObject, type Json, type JsonObject } from "@/lib/platform/json";
import { STORED_SECRET } from "@/lib/spec/secrets";

const LINE_WIDTH = 80;

/** Only `Code` is printed as source text. Everything else is printed as data, so no user's text becomes code. */
class Code {
  constructor(readonly text: string) {}
}

type Printable = Json | Code | undefined | Printable[] | { [key: string]: Printable };

function print(value: Printable, indent = ""): string {
  if (value instanceof Code) return value.text;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const inner = `${indent}  `;
  const keyOf = (key: string): string =>
    /^[A-Za-z]\w*$/.test(key) ? key : key === "__proto__" ? `["${key}"]` : JSON.stringify(key);
  const [open, close, parts] = Array.isArray(value)
    ? ["[", "]", value.map((item) => print(item, inner))]
    : [
        "{ ",
        " }",
        Object.entries(value).flatMap(([key, item]) =>
          item === undefined ? [] : [`${keyOf(key)}: ${print(item, inner)}`],
        ),
      ];
  const line = open + parts.join(", ") + close;
  if (indent.length + line.length <= LINE_WIDTH && !line.includes("\n")) return line;
  return `${open.trim()}\n${parts.map((part) => `${inner}${part},\n`).join("")}${indent}${close.trim()}`;
}

/** Every logical name starts with a word of Slipway's own, so the result is a valid name. Two can still come out alike. */
function variablesFor(resources: Declaration[]): Map<string, string> {
  const bases = resources.map(({ name }) => camelCase(name.replace(/[^A-Za-z\d]+/g, " ")));
  return new Map(
    resources.map(({ name }, index) => [
      name,
      bases.indexOf(bases[index] ?? "") === index ? `${bases[index]}` : `${bases[index]}_${index}`,
    ]),
  );
}

/** Prints a program as the `index.ts` that a person would write. The spec's secrets must be placeholders. */
export function toTypeScript({ provider, resources, outputs }: Program): string {
  const { name: packageName, sdk, ...plugin } = provider.package;
  const variables = variablesFor(resources);

  function linked(value: Json | undefined, key = ""): Printable {
    if (value === STORED_SECRET) return new Code(`config.getSecret(${JSON.stringify(key)})`);
    if (isRef(value)) return new Code(`${variables.get(value.$ref[0])}.${value.$ref[1]}`);
    if (Array.isArray(value)) return value.map((item) => linked(item));
    return isObject(value)
      ? Object.fromEntries(Object.entries(value).map(([name, item]) => [name, linked(item, name)]))
      : value;
  }

  function statement({
    type,
    name,
    inputs,
    options: { secretInputs = [], ignoreChanges = [], replaceOnChanges = [], deletedWith, ...options },
  }: Declaration): string {
    const secrets = secretInputs.filter((input) => inputs[input] !== undefined);
    const filled = (names: string[]): string[] | undefined =>
      names.length > 0 ? [...new Set(names)] : undefined;
    const allOptions = {
      provider: new Code("provider"),
      ...options,
      deletedWith: deletedWith && new Code(`${variables.get(deletedWith)}`),
      replaceOnChanges: filled(replaceOnChanges.filter((input) => !secrets.includes(input))),
      ignoreChanges: filled(union(ignoreChanges, secrets)),
      additionalSecretOutputs: filled(secrets),
    };
    const [pkg, module = "", className] = type.split(":");
    const constructor = sdk ? `${pkg}.${module.split("/")[0]}.${className}(` : `Resource(${print(type)}, `;
    return `const ${variables.get(name)} = new ${constructor}${print(name)}, ${print(linked(inputs))}, ${print(allOptions)});`;
  }

  const settings: JsonObject = provider.inputs;
  const body = [
    sdk
      ? `const provider = new ${packageName}.Provider(${print(PROVIDER_NAME)}, ${print(settings)});`
      : `// Resources are registered by their type token, and the engine fetches the plugin of this version.\nclass Resource extends pulumi.CustomResource {}\nclass Provider extends pulumi.ProviderResource {}\n\nconst provider = new Provider(${print(packageName)}, ${print(PROVIDER_NAME)}, ${print(settings)}, ${print({ ...plugin })});`,
    ...resources.map(statement),
    Object.entries(outputs)
      .map(([name, value]) => `export const ${name} = ${print(linked(value))};`)
      .join("\n"),
  ].join("\n\n");
  const header = [
    `import * as pulumi from "@pulumi/pulumi";${sdk ? `\nimport * as ${packageName} from "${sdk}";` : ""}`,
    ...(body.includes("config.getSecret(") ? ["const config = new pulumi.Config();"] : []),
  ];
  return `${[...header, body].join("\n\n")}\n`;
}
