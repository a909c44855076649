import { mapValues } from "es-toolkit";
import * as z from "zod";
import type { Context } from "@/lib/identity/core/context";
import { Id, type Operation, type OperationDeclaration } from "@/lib/identity/core/operation";
import { AppError, found } from "@/lib/platform/errors";
import { type JsonObject, parseJson } from "@/lib/platform/json";
import { CursorRequest, pageOf } from "@/lib/platform/paging";
import generated from "./answers.generated.json";
import { jsonSchemaOf } from "./json-schema";
import * as operations from "./operations";

/** A route is an operation as REST shows it. */
export interface Route extends Pick<
  OperationDeclaration,
  "summary" | "secret" | "maxBytes" | "withinAccounts"
> {
  method: string;
  path: string;
  parameters: string[];
  /** This is the JSON Schema of the input. */
  shape: z.core.JSONSchema.JSONSchema;
  /** This is the JSON Schema of the answer. */
  output: object;
  call(ctx: Context, input: JsonObject): Promise<unknown>;
}

const PARAMETER = /\{(\w+)\}/g;

const Items = z.array(z.looseObject({ id: z.string() }));
const ANSWERS: Record<string, { schema: object; paged: boolean }> = generated.answers;

function routeOf([name, operation]: [string, Operation<never, unknown>]): Route {
  const {
    route,
    summary,
    input,
    documentedInput = input,
    secret,
    maxBytes,
    withinAccounts,
    withRawInput,
  } = operation;
  const [method = "", path = ""] = found(route).split(" ");
  const parameters = [...path.matchAll(PARAMETER)].map(([, name = ""]) => name);
  const fields = documentedInput instanceof z.ZodObject ? documentedInput : undefined;
  const call: Route["call"] = (ctx, given) =>
    withRawInput(ctx, input === Id ? given[parameters[0] ?? ""] : given);
  const described = { method, path, parameters, summary, secret, maxBytes, withinAccounts };
  const { schema, paged } = found(ANSWERS[name]);
  if (!paged) return { ...described, output: schema, call, shape: fields ? jsonSchemaOf(fields) : {} };
  const properties = { data: schema, nextCursor: { type: ["string", "null"] } };
  return {
    ...described,
    output: { type: "object", properties, required: Object.keys(properties) },
    shape: jsonSchemaOf(z.object({ ...fields?.shape, ...CursorRequest.shape })),
    call: async (ctx, given) => pageOf(Items.parse(await call(ctx, given)), given),
  };
}

export const ROUTES = Object.entries(operations)
  .filter(([, { route }]) => route)
  .map(routeOf);

export function paramsIn(template: string, path: string): Record<string, string> | undefined {
  const match = new RegExp(`^${template.replace(PARAMETER, "(?<$1>[^/]+)")}$`).exec(path);
  return match ? { ...match.groups } : undefined;
}

export function findRoute(method: string, path: string): { route: Route; params: Record<string, string> } {
  const matches = ROUTES.flatMap((route) => {
    const params = paramsIn(route.path, path);
    return params ? [{ route, params }] : [];
  });
  const match = matches.find(({ route }) => route.method === method);
  if (match) return match;
  throw matches.length > 0
    ? new AppError("wrongMethod", {
        params: { methods: matches.map(({ route }) => route.method).join(", ") },
      })
    : new AppError("notFound");
}

/** A query's values are text. Where the schema wants something else, they are read as JSON. */
export function readQuery({ shape }: Route, query: URLSearchParams): JsonObject {
  return mapValues(Object.fromEntries(query), (text, name) => {
    const property = shape.properties?.[name];
    const types = typeof property === "object" ? (property.anyOf ?? [property]).map(({ type }) => type) : [];
    const isText = !types.some((type) => ["integer", "number", "boolean", "object"].includes(String(type)));
    return isText ? text : (parseJson(text) ?? text);
  });
}
