import { camelCase, difference, groupBy, mapValues } from "es-toolkit";
import * as z from "zod";
import { ERROR_STATUS } from "@/lib/platform/errors";
import { Path } from "@/lib/workloads/files/paths";
import generated from "./answers.generated.json";
import { jsonSchemaOf } from "./json-schema";
import { type Route, ROUTES } from "./routes";
import { CONTENT_PATH } from "./transfers";

const ProblemResource = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string(),
  code: z.enum(Object.keys(ERROR_STATUS)),
  issues: z
    .array(z.object({ path: z.string(), code: z.string(), message: z.string(), line: z.int().optional() }))
    .optional(),
});

const REPLAYED = jsonSchemaOf(
  z
    .object({ replayed: z.literal(true) })
    .describe("A repeat, whose first answer held a secret and was not kept"),
);

const IDEMPOTENCY_KEY = {
  name: "Idempotency-Key",
  in: "header",
  schema: { type: "string", maxLength: 200 },
  description: "Within a day, the same key and request get the first answer and change nothing more.",
};

const REFUSALS = {
  // Node.js answers this itself, with no body.
  431: { description: "The address and headers are too long" },
  default: {
    description: "Refused",
    content: { "application/problem+json": { schema: { $ref: "#/components/schemas/Problem" } } },
  },
};

function describe({ method, path, summary, parameters, shape, output, secret }: Route): object {
  const properties = Object.fromEntries(
    Object.entries(shape.properties ?? {}).filter(([name]) => !parameters.includes(name)),
  );
  const required = difference(shape.required ?? [], parameters);
  const inPath = parameters.map((name) => ({ name, in: "path", required: true, schema: { type: "string" } }));
  const inQuery = Object.entries(properties).map(([name, schema]) => ({
    name,
    in: "query",
    required: required.includes(name),
    ...(typeof schema === "object" && schema.type === "object"
      ? { content: { "application/json": { schema } } }
      : { schema }),
  }));
  const hasBody = method !== "GET" && inQuery.length > 0;
  return {
    operationId: camelCase(`${method} ${path.replaceAll("{", "by ")}`),
    summary,
    parameters: [...inPath, ...(method === "GET" ? inQuery : [IDEMPOTENCY_KEY])],
    requestBody: hasBody
      ? { content: { "application/json": { schema: { ...shape, properties, required } } } }
      : undefined,
    responses: {
      200: {
        description: "Done",
        content: { "application/json": { schema: secret ? { anyOf: [output, REPLAYED] } : output } },
      },
      ...REFUSALS,
    },
  };
}

function describeTransfers(): object {
  const bytes = { "application/octet-stream": {} };
  const parameters = [
    { name: "deploymentId", in: "path", required: true, schema: { type: "string" } },
    { name: "path", in: "query", required: true, schema: jsonSchemaOf(Path) },
  ];
  return {
    get: {
      operationId: "downloadFile",
      summary: "Download a file, or a folder as a tar archive",
      parameters,
      responses: { 200: { description: "Done", content: bytes }, ...REFUSALS },
    },
    put: {
      operationId: "uploadFile",
      summary: "Upload a file of any size",
      parameters: [
        ...parameters,
        { name: "overwrite", in: "query", schema: { type: "boolean", default: false } },
      ],
      requestBody: { content: bytes },
      responses: {
        200: { description: "Done", content: { "application/json": { schema: { type: "object" } } } },
        ...REFUSALS,
      },
    },
  };
}

export function openApiDocument(): object {
  return {
    openapi: "3.1.0",
    info: { title: "Slipway", version: "1" },
    servers: [{ url: "/api/v1" }],
    security: [{ token: [] }],
    paths: {
      ...mapValues(
        groupBy(ROUTES, ({ path }) => path),
        (routes) => Object.fromEntries(routes.map((route) => [route.method.toLowerCase(), describe(route)])),
      ),
      [CONTENT_PATH]: describeTransfers(),
      "/metrics": {
        get: {
          summary: "Get the team's nodes, burn rate, budgets and alerts for Prometheus",
          responses: {
            200: { description: "Done", content: { "text/plain": { schema: { type: "string" } } } },
          },
        },
      },
    },
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      schemas: { ...generated.schemas, Problem: jsonSchemaOf(ProblemResource) },
    },
  };
}
