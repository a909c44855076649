import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import pRetry from "p-retry";

const SHOWN_CHARACTERS = 4000;

/** Starts a program in a folder and waits until `probe` succeeds. Returns the function that stops it. */
export async function startDaemon(program, args, { cwd, probe }) {
  const log = join(cwd, `${program}.log`);
  const output = openSync(log, "w");
  const child = spawn(program, args, { cwd, stdio: ["ignore", output, output] });
  closeSync(output);
  await once(child, "spawn");
  const stop = async () => child.kill("SIGKILL") && (await once(child, "close"));

  try {
    await pRetry(probe, {
      retries: 300,
      factor: 1,
      minTimeout: 300,
      shouldRetry: () => child.exitCode === null && child.signalCode === null,
    });
  } catch (cause) {
    await stop();
    const tail = readFileSync(log, "utf8").slice(-SHOWN_CHARACTERS);
    throw new Error(`${program} did not start:\n${tail}`, { cause });
  }
  return stop;
}
