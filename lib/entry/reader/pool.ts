import { pathToFileURL } from "node:url";
import { noop } from "es-toolkit";
import pLimit from "p-limit";
import { Tinypool } from "tinypool";
import type { FileReader } from "@/lib/identity/core/context";
import { AppError, invalid, messageOf, type Outcome } from "@/lib/platform/errors";
import { FILE_READER } from "@/lib/platform/paths";

const LIMITS = { atOnce: 2, waiting: 16, seconds: 30, megabytes: 512 };
const IDLE_SECONDS = 10;
const WASM_PAGES_PER_MEGABYTE = 16;

/** Reads files in processes of their own. A thread that runs out of memory can take the server with it. */
export function startFileReader(
  limits: Partial<typeof LIMITS> = {},
): FileReader & { close(): Promise<void> } {
  const { atOnce, waiting, seconds, megabytes } = { ...LIMITS, ...limits };
  const pool = new Tinypool({
    filename: pathToFileURL(FILE_READER).href,
    runtime: "child_process",
    minThreads: 0,
    maxThreads: atOnce,
    idleTimeout: IDLE_SECONDS * 1000,
    env: {},
    // The parser for Terraform is WebAssembly, whose memory lies outside the heap.
    execArgv: [
      `--max-old-space-size=${megabytes}`,
      `--wasm-max-mem-pages=${megabytes * WASM_PAGES_PER_MEGABYTE}`,
    ],
  });
  // An idle process that is killed, as by Ctrl+C, loses no work. The next file starts another.
  pool.on("error", noop);
  // Files queue here, because the pool would count their wait against their time limit.
  const limit = pLimit(atOnce);

  async function read<Result>(name: "specs" | "sheet", file: unknown): Promise<Result> {
    if (limit.pendingCount >= waiting) throw new AppError("tooManyFiles");
    const json: string = await limit(async () => {
      const signal = AbortSignal.timeout(seconds * 1000);
      return pool.run(file, { name, signal }).catch((error) => {
        if (!signal.aborted && messageOf(error) !== "Worker exited unexpectedly") throw error;
        throw invalid([{ path: "", code: "pastCap", params: { seconds, megabytes } }]);
      });
    });
    const outcome: Outcome<Result> = JSON.parse(json);
    if (outcome.problem) throw new AppError(outcome.problem.code, outcome.problem);
    return outcome.data;
  }

  return {
    specs: (source) => read("specs", source),
    sheet: (csv) => read("sheet", csv),
    close: () => pool.destroy(),
  };
}
