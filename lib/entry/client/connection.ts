import { mkdir, readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { compact } from "es-toolkit";
import { HTTPError } from "got";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod";
import { messageOf } from "@/lib/platform/errors";
import { type Json, parseJson } from "@/lib/platform/json";
import { http } from "@/lib/platform/network/http";

/** The user sees this error's message without a stack trace. */
export class CommandError extends Error {
  constructor(
    message: string,
    readonly details: object = {},
  ) {
    super(message);
  }
}

/** Makes a handler for `.catch` that says which file or deployment an error is about. */
export function failingAs(subject: string | undefined): (error: unknown) => never {
  return (error) => {
    throw error instanceof CommandError && subject
      ? new CommandError(`${subject}: ${error.message}`, error.details)
      : error;
  };
}

const Login = z.object({
  url: z.url({ protocol: /^https?$/ }),
  token: z
    .string()
    .trim()
    .regex(/^[!-~]+$/),
});
type Login = z.infer<typeof Login>;

const Refusal = z.looseObject({
  detail: z.string(),
  issues: z
    .array(z.looseObject({ path: z.string(), message: z.string(), line: z.number().optional() }))
    .optional(),
});

function loginFile(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "slipway", "login.json");
}

export type Api = <Answer>(
  method: "GET" | "POST",
  path: string,
  input?: Record<string, Json | undefined>,
) => Promise<Answer>;

function apiOf({ url, token }: Login): Api {
  const client = http.extend({
    prefixUrl: `${url.replace(/\/+$/, "")}/api/v1`,
    headers: { authorization: `Bearer ${token}` },
    followRedirect: false,
    timeout: { request: 120_000 },
    retry: { limit: 2 },
  });
  return async <Answer>(method: "GET" | "POST", path: string, input = {}): Promise<Answer> => {
    try {
      return await client(path, {
        method,
        ...(method === "GET" ? { searchParams: input } : { json: input }),
      }).json<Answer>();
    } catch (error) {
      const body = error instanceof HTTPError ? String(error.response.body) : "";
      const refusal = Refusal.safeParse(parseJson(body)).data;
      if (!refusal) throw new CommandError(`No Slipway answers at ${url}: ${messageOf(error)}`);
      const lines = (refusal.issues ?? []).map(
        ({ line, path, message }) => `  ${compact([line && `Line ${line}`, path, message]).join(": ")}`,
      );
      throw new CommandError([refusal.detail, ...lines].join("\n"), refusal);
    }
  };
}

/** The environment wins over a saved login. A saved token goes to no other server than its own. */
export async function connect(): Promise<{ api: Api; url: string }> {
  const saved = await readFile(loginFile(), "utf8")
    .then((text) => Login.parse(JSON.parse(text)))
    .catch(() => undefined);
  const url = process.env.SLIPWAY_URL || saved?.url;
  const login = Login.safeParse({
    url,
    token: process.env.SLIPWAY_TOKEN || (url === saved?.url ? saved?.token : undefined),
  }).data;
  if (!login) throw new CommandError("Run `slipway login URL` first, or set SLIPWAY_URL and SLIPWAY_TOKEN.");
  return { api: apiOf(login), url: login.url.replace(/\/+$/, "") };
}

/** Returns the path of the file that holds the login. */
export async function saveLogin(url: string, token: string): Promise<string> {
  const login = Login.safeParse({ url: url.trim(), token }).data;
  if (!login)
    throw new CommandError(
      "Give the server's address with http:// or https://, and an API token from your profile.",
    );
  await apiOf(login)("GET", "deployments", { limit: 1 });
  await mkdir(dirname(loginFile()), { recursive: true, mode: 0o700 });
  await writeFileAtomic(loginFile(), JSON.stringify(login), { mode: 0o600 });
  return loginFile();
}
