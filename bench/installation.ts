import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compact } from "es-toolkit";
import getPort from "get-port";
import { locateCli } from "@/lib/engine/locate-cli";
import { withStorage } from "@/lib/entry/cli/storage";
import type { AccountView } from "@/lib/identity/accounts/list-accounts";
import { newCode } from "@/lib/identity/core/codes";
import type { Db } from "@/lib/platform/db/connection";
import { found } from "@/lib/platform/errors";
import type { CursorPage } from "@/lib/platform/paging";
import { PACKAGE_ROOT } from "@/lib/platform/paths";
import { readSettings } from "@/lib/platform/settings";
import type { RunStatus } from "@/lib/provisioning/core/run-states";
import type { RunView } from "@/lib/provisioning/runs/get-run";
import type { StartedRun } from "@/lib/provisioning/runs/start-run";
import { timed } from "./report";

const ADMIN = { email: "admin@example.com", password: "a long bench password" };

export const CLUSTER = {
  blueprintId: "ehpc-cluster",
  region: "cn-hangzhou",
  preset: "small",
  spec: { keyPairName: "lab-key" },
};

export function benchCli(): Promise<string> {
  return locateCli({
    configured: process.env.SLIPWAY_PULUMI_PATH,
    ownDir: join(PACKAGE_ROOT, ".cache/pulumi-cli"),
    onProgress: console.error,
  });
}

/** `slipway serve` on a data folder of its own, with a Sandbox that adds no delay. */
export class Installation {
  readonly folder = mkdtempSync(join(tmpdir(), "slipway-bench-"));
  url = "";
  cookie = "";
  private readonly token = newCode();
  private process: ChildProcess | undefined;

  constructor() {
    process.on("exit", () => {
      this.process?.kill("SIGKILL");
      rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
    });
  }

  get pid(): number {
    return found(this.process?.pid);
  }

  private async env(): Promise<Record<string, string>> {
    return {
      SLIPWAY_DATA_DIR: this.folder,
      SLIPWAY_PULUMI_PATH: await benchCli(),
      SLIPWAY_LOG_LEVEL: "error",
      SLIPWAY_SANDBOX_PACE: "0",
      SLIPWAY_COLLECT_MINUTES: "0",
      SLIPWAY_DRIFT_HOURS: "0",
      SLIPWAY_ADMIN_EMAIL: ADMIN.email,
      SLIPWAY_ADMIN_PASSWORD: ADMIN.password,
      SLIPWAY_ADMIN_TOKEN: this.token,
    };
  }

  /** Returns the milliseconds until it was ready. */
  async start(): Promise<number> {
    const PORT = String(await getPort());
    const env = { ...(await this.env()), PORT, PATH: process.env.PATH, NODE_ENV: "production" as const };
    this.url = `http://127.0.0.1:${PORT}`;
    const took = await timed(
      () =>
        new Promise((resolve, reject) => {
          this.process = spawn(process.execPath, [join(PACKAGE_ROOT, "dist/cli.js"), "serve"], {
            env,
            stdio: ["ignore", "pipe", "inherit"],
          });
          this.process
            .on("exit", () => reject(new Error("Slipway did not start")))
            .stdout?.on("data", (text) => String(text).includes("Slipway is ready") && resolve(undefined));
        }),
    );
    await this.signIn();
    return took;
  }

  async stop(): Promise<void> {
    if (this.process?.kill()) await once(this.process, "exit");
  }

  /** Works on the data while the server is stopped, then starts it again. */
  async seed(fill: (db: Db) => Promise<unknown>): Promise<void> {
    await this.stop();
    await withStorage(readSettings({ ...(await this.env()), NODE_ENV: "production" }), ({ db }) => fill(db));
    await this.start();
  }

  private async signIn(): Promise<void> {
    const cookiesOf = ({ headers }: Response): string =>
      headers
        .getSetCookie()
        .map((line) => line.replace(/;.*/, ""))
        .join("; ");
    const first = await fetch(`${this.url}/api/auth/csrf`);
    const body = new URLSearchParams({ ...ADMIN, ...(await first.json()), json: "true" });
    this.cookie = cookiesOf(
      await fetch(`${this.url}/api/auth/callback/credentials`, {
        method: "POST",
        body,
        headers: { cookie: cookiesOf(first) },
      }),
    );
  }

  async fetch(path: string, method = "GET", body?: unknown): Promise<Response> {
    const response = await fetch(this.url + path, {
      method,
      body: JSON.stringify(body),
      redirect: "manual",
      headers: {
        "content-type": "application/json",
        cookie: this.cookie,
        authorization: `Bearer ${this.token}`,
      },
    });
    if (!response.ok)
      throw new Error(`${method} ${path} answered ${response.status}: ${await response.text()}`);
    return response;
  }

  async api<T>(method: string, path: string, body?: unknown): Promise<T> {
    return (await this.fetch(`/api/v1${path}`, method, body)).json();
  }

  async expect(runId: string, status: RunStatus): Promise<RunView> {
    const run = await this.api<RunView>("GET", `/runs/${runId}?wait=300`);
    if (run.status !== status)
      throw new Error(`A run ended as ${run.status}: ${JSON.stringify(run.failure)}`);
    return run;
  }

  async planCluster(): Promise<RunView> {
    const accountId = (await this.api<CursorPage<AccountView>>("GET", "/accounts")).data.find(
      ({ cloud }) => cloud === "alibaba",
    )?.id;
    const { runId } = await this.api<StartedRun>("POST", "/deployments", {
      ...CLUSTER,
      accountId,
      name: freshName(),
    });
    return this.expect(runId, "planned");
  }

  async apply({ id }: RunView): Promise<RunView> {
    await this.api("POST", `/runs/${id}/confirm`);
    return this.expect(id, "succeeded");
  }

  /** Its engine processes that wait for a run or work on one. */
  children(): number[] {
    return compact(
      spawnSync("pgrep", ["-P", String(this.pid)], { encoding: "utf8" })
        .stdout.split("\n")
        .map(Number),
    );
  }
}

export function freshName(): string {
  return `lab-${crypto.randomUUID().slice(0, 8)}`;
}

export async function withInstallation<T>(work: (slipway: Installation) => Promise<T>): Promise<T> {
  const slipway = new Installation();
  await slipway.start();
  return work(slipway).finally(() => slipway.stop());
}
