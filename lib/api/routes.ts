import { attempt, mapValues } from "es-toolkit";
import type * as z from "zod";
import { AppError } from "@/lib/errors";
import type { Json, JsonObject } from "@/lib/json";
import { jsonSchemaOf } from "./blueprints";
import { CLOUD_OPERATIONS } from "./cloud-operations";
import { DEPLOYMENT_OPERATIONS } from "./deployment-operations";
import type { Operation } from "./operation";
import { TEAM_OPERATIONS } from "./team-operations";

export interface Route extends Operation {
  method: string;
  path: string;
  parameters: string[];
  /** The JSON Schema of `input`. */
  shape: z.core.JSONSchema.JSONSchema;
}

const PARAMETER = /\{(\w+)\}/g;

export const ROUTES: Route[] = Object.entries({
  ...DEPLOYMENT_OPERATIONS,
  ...CLOUD_OPERATIONS,
  ...TEAM_OPERATIONS,
}).map(([key, operation]) => {
  const [method = "", path = ""] = key.split(" ");
  const parameters = [...path.matchAll(PARAMETER)].map(([, name = ""]) => name);
  return {
    ...operation,
    method,
    path,
    parameters,
    shape: operation.input ? jsonSchemaOf(operation.input) : {},
  };
});

export function findRoute(method: string, path: string): { route: Route; params: Record<string, string> } {
  const matches = ROUTES.flatMap((route) => {
    const match = new RegExp(`^${route.path.replace(PARAMETER, "(?<$1>[^/]+)")}$`).exec(path);
    return match ? [{ route, params: { ...match.groups } }] : [];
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
    const isText =
      typeof property !== "object" ||
      !["integer", "number", "boolean", "object"].includes(String(property.type));
    return isText ? text : (attempt((): Json => JSON.parse(text))[1] ?? text);
  });
}
