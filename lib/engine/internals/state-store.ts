import { rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { AwsV4Signer } from "aws4fetch";
import { syncPath, writeDurably } from "@/lib/platform/disk";
import { messageOf } from "@/lib/platform/errors";
import { PROJECT } from "../program";

/** The store holds the files of the CLI's self-managed backend. The secrets in them stay encrypted. */
export interface StateStore {
  read(stack: string): Promise<string | undefined>;
  /** The caller holds the deployment, so no engine is at work on it. */
  write(stack: string, checkpoint: string): Promise<void>;
  /** Flushes the CLI's writes to the disk, which the CLI does not do itself. */
  sync(stack: string): void;
  /** Marks the layout for the CLI, which also proves that the store can be written. */
  prepare(): Promise<void>;
}

interface Files {
  get(key: string): Promise<string | undefined>;
  put(key: string, text: string): Promise<void>;
  sync?(key: string): void;
}

type Environment = Record<string, string | undefined>;

function inFolder(folder: string): Files {
  // The CLI can do without a file's `.attrs`, but fails on one that a kill or a power cut has truncated.
  const dropNotes = (key: string): void => rmSync(join(folder, `${key}.attrs`), { force: true });
  return {
    get: (key) =>
      readFile(join(folder, key), "utf8").catch((error) =>
        error.code === "ENOENT" ? undefined : Promise.reject(error),
      ),
    async put(key, text) {
      writeDurably(join(folder, key), text);
      dropNotes(key);
    },
    sync(key) {
      dropNotes(key);
      syncPath(join(folder, key));
      syncPath(dirname(join(folder, key)));
    },
  };
}

/** Reads the address as the CLI does. The settings have put its options in one spelling. */
function inBucket({ host: bucket, pathname, searchParams: options }: URL, env: Environment): Files {
  const region = options.get("region") ?? env.AWS_REGION ?? "us-east-1";
  const endpoint = options.get("endpoint") ?? `s3.${region}.amazonaws.com`;
  const site = new URL(
    endpoint.includes("://")
      ? endpoint
      : `${options.get("disableSSL") === "true" ? "http" : "https"}://${endpoint}`,
  );
  const root =
    options.get("s3ForcePathStyle") === "true"
      ? `${site.origin}/${bucket}`
      : `${site.protocol}//${bucket}.${site.host}`;
  const credentials = {
    accessKeyId: env.AWS_ACCESS_KEY_ID ?? "",
    secretAccessKey: env.AWS_SECRET_ACCESS_KEY ?? "",
    sessionToken: env.AWS_SESSION_TOKEN,
  };

  async function send(method: "GET" | "PUT", key: string, body?: string): Promise<string | undefined> {
    // The client is loaded late, because every run starts a child and few keep their state in a bucket.
    const { http } = await import("@/lib/platform/network/http");
    const url = `${root}${pathname.replace(/\/$/, "")}/${key}`;
    const signed = await new AwsV4Signer({ ...credentials, service: "s3", region, method, url, body }).sign();
    const response = await http(signed.url, {
      method,
      body,
      headers: Object.fromEntries(signed.headers),
      timeout: { request: 30_000 },
      retry: { limit: 3, errorCodes: ["ECONNRESET", "EPIPE"], backoffLimit: 250 },
      throwHttpErrors: false,
      followRedirect: false,
    }).catch((error) =>
      Promise.reject(new Error(`The state store cannot be reached (${messageOf(error)}).`)),
    );
    if (response.statusCode < 300) return response.body;
    const code = /<Code>(\w+)/.exec(response.body)?.[1];
    if (code === "NoSuchKey") return undefined;
    throw new Error(`The state store answered ${response.statusCode} ${code ?? ""}.`);
  }
  return { get: (key) => send("GET", key), put: async (key, text) => void (await send("PUT", key, text)) };
}

export function stateStore(env: Environment): StateStore {
  const url = new URL(env.PULUMI_BACKEND_URL ?? "");
  const files = url.protocol === "s3:" ? inBucket(url, env) : inFolder(fileURLToPath(url));
  const keyOf = (stack: string): string => `.pulumi/stacks/${PROJECT}/${stack}.json`;
  return {
    read: (stack) => files.get(keyOf(stack)),
    write: (stack, checkpoint) => files.put(keyOf(stack), checkpoint),
    sync: (stack) => files.sync?.(keyOf(stack)),
    prepare: () => files.put(".pulumi/meta.yaml", "version: 1\n"),
  };
}
