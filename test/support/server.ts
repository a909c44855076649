import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { PACKAGE_ROOT } from "@/lib/paths";
import { newDataFolder, pulumiCli } from "./prepare";

const CLI = join(PACKAGE_ROOT, "dist/cli.js");

export async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** `slipway serve` in a process of its own. */
export class Server {
  output = "";
  port = 0;
  private process;

  constructor(
    readonly env = {},
    readonly folder = newDataFolder(),
  ) {}

  get url() {
    return `http://127.0.0.1:${this.port}`;
  }

  async settings() {
    this.port ||= await freePort();
    return {
      PATH: process.env.PATH,
      PORT: String(this.port),
      SLIPWAY_DATA_DIR: this.folder,
      SLIPWAY_PULUMI_PATH: await pulumiCli(),
      ...this.env,
    };
  }

  /** Another `slipway` command with the same settings. */
  async command(...args) {
    return promisify(execFile)(process.execPath, [CLI, ...args], { env: await this.settings() });
  }

  /** Resolves to the exit code if the server ends before it is ready. */
  async start() {
    this.process = spawn(process.execPath, [CLI, "serve"], { env: await this.settings() });
    return new Promise((resolve) => {
      this.process.on("close", resolve);
      for (const stream of [this.process.stdout, this.process.stderr]) {
        stream.on("data", (chunk) => {
          this.output += chunk;
          if (String(chunk).includes("Slipway is ready")) resolve(undefined);
        });
      }
    });
  }

  async stop(signal = "SIGTERM") {
    if (this.process.kill(signal)) await once(this.process, "close");
  }

  async remove() {
    await this.stop("SIGKILL");
    rmSync(this.folder, { recursive: true, force: true });
  }
}
