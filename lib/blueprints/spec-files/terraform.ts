import { once } from "node:events";
import { join } from "node:path";
import threads from "node:worker_threads";
import { mapValues } from "es-toolkit";
import { castArray, get, has } from "es-toolkit/compat";
import pLimit from "p-limit";
import { Region } from "@/lib/clouds/region";
import { invalid } from "@/lib/platform/errors";
import { MAX_FILE_BYTES } from "@/lib/platform/sizes";
import { isObject, type Json, type JsonObject, objectOrEmpty } from "@/lib/platform/json";
import { PACKAGE_ROOT } from "@/lib/platform/paths";
import { type ForeignResource, pending, referenceIn, SECRET } from "./foreign";
import type { FileIssue } from "@/lib/platform/issues";
const PARSE_SECONDS = 20;
const MOST_LOOKUPS = 100_000;

// The parser is HashiCorp's own, as WebAssembly. A thread keeps its time and memory away from the pages.
const PARSER_THREAD = `
  const { parentPort, workerData: { root, text } } = require("node:worker_threads");
  require("node:module").createRequire(root)("@cdktn/hcl2json").parse("main.tf", text).then(
    (content) => parentPort.postMessage({ content }),
    (error) => parentPort.postMessage({ fault: error.message }),
  );`;
const oneAtATime = pLimit(1);

export async function parseTerraform(text: string): Promise<JsonObject> {
  const [answer]: { content?: JsonObject; fault?: string }[] = await oneAtATime(async () => {
    const thread = new threads.Worker(PARSER_THREAD, {
      eval: true,
      stderr: true,
      workerData: { root: join(PACKAGE_ROOT, "package.json"), text },
    });
    return once(thread, "message", { signal: AbortSignal.timeout(PARSE_SECONDS * 1000) })
      .catch(() => Promise.reject(invalid([{ path: "", code: "tooComplex" }])))
      .finally(() => thread.terminate());
  });
  if (answer?.content) return answer.content;
  const [, line, message = ""] = /main\.tf:(\d+)\S* ([^;]+)/.exec(answer?.fault ?? "") ?? [];
  const issue: FileIssue = { path: "", code: "syntax", params: { message }, line: Number(line) || undefined };
  throw invalid([issue]);
}

const INTERPOLATION = /(?<!\$)\$\{([^}]*)\}/g;
const VARIABLE = /^(var|local)\.([\w-]+)((?:\.[\w-]+|\[(?:\d+|"[^"]*")\])*)$/;
/** Never the whole expression, which can hold a secret as a literal. */
const REFERENCE = /(?<![\w".-])[a-z][\w-]*(?:\.[\w-]+|\[[\d*]+\])+/;

function blocks(value: Json | undefined): JsonObject[] {
  return castArray(value ?? []).map(objectOrEmpty);
}

/** Fills in variables and locals that have literal values. Any other expression becomes a placeholder. */
function evaluatorOf(file: JsonObject): (value: Json) => Json {
  const locals: JsonObject = Object.assign({}, ...blocks(file.locals));
  let lookups = 0;

  function lookUp(expression: string, seen: string[]): Json {
    // A field for a script takes it plain.
    const inner = expression.trim().replace(/^base64encode\((.*)\)$/, "$1");
    const [, scope, name = "", path] = VARIABLE.exec(inner) ?? [];
    const [variable] = blocks(objectOrEmpty(file.variable)[name]);
    const unknown = pending(
      REFERENCE.exec(inner.replace(/"[^"]*"/g, '""'))?.[0] ?? `${/^\w*/.exec(inner)?.[0]}(…)`,
    );
    if (scope === "var" && variable?.sensitive) return SECRET;
    const source = scope === "var" ? variable?.default : scope && locals[name];
    if (source === undefined || seen.includes(`${scope}.${name}`)) return unknown;
    if (++lookups > MOST_LOOKUPS) throw invalid([{ path: "", code: "tooComplex" }]);
    const value = evaluate(source, [...seen, `${scope}.${name}`]);
    if (!path || referenceIn(value) !== undefined) return value;

    return has({ value }, `value${path}`) ? get({ value }, `value${path}`, unknown) : unknown;
  }

  function evaluate(value: Json, seen: string[]): Json {
    if (Array.isArray(value)) return value.map((item) => evaluate(item, seen));
    if (isObject(value)) return mapValues(value, (item) => evaluate(item ?? null, seen));
    if (typeof value !== "string") return value;
    if (/%\{~?\s*(if|for) /.test(value)) return pending("%{…}");
    const found = [...value.matchAll(INTERPOLATION)];
    const parts = found.map(([, expression = ""]) => lookUp(expression, seen));
    if (found[0]?.[0] === value) return parts[0] ?? null;
    const unknown = parts.find((part) => referenceIn(part) !== undefined);
    const text = value.replace(INTERPOLATION, () => String(parts.shift())).replaceAll("$${", "${");
    if (text.length > MAX_FILE_BYTES) throw invalid([{ path: "", code: "tooComplex" }]);
    return unknown ?? text;
  }

  return (value) => evaluate(value, []);
}

/** Takes a configuration in Terraform's JSON form. */
export function terraformResources(file: JsonObject): ForeignResource[] {
  const evaluate = evaluatorOf(file);
  const modules = Object.keys(objectOrEmpty(file.module)).map((name) => ({
    type: `module.${name}`,
    address: name,
    properties: {},
  }));
  const resources = Object.entries(objectOrEmpty(file.resource)).flatMap(([type, named]) =>
    Object.entries(objectOrEmpty(named)).flatMap(([name, bodies]) =>
      blocks(bodies).map((body): ForeignResource => {
        const { count, dynamic, provider, ...properties } = objectOrEmpty(evaluate(body));
        const [providerName = "", alias] = (referenceIn(provider) ?? type.replace(/_.*/, "")).split(".");
        const settings = blocks(objectOrEmpty(file.provider)[providerName]).find(
          (one) => one.alias === alias,
        );
        return {
          type,
          name,
          address: `${type}.${name}`,
          copies: count,
          region: Region.safeParse(evaluate(settings?.region ?? null)).data,
          properties: { ...properties, ...mapValues(objectOrEmpty(dynamic), () => pending("for_each")) },
        };
      }),
    ),
  );
  return [...resources, ...modules];
}
