import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { closeSync, constants, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { createInterface } from "node:readline";
import type { EngineEvent } from "@pulumi/pulumi/automation/index.js";
import { attempt, noop } from "es-toolkit";

/** The SDK calls these methods once the CLI has ended. */
interface Follower {
  tail: { quit(): Promise<void> };
  rl: { close(): void };
}

/**
 * Reads the events of a CLI up to 3.205, which writes them to a file. They hold secret inputs in plain text, so a named
 * pipe takes the file's place and nothing reaches the disk. The SDK's own reader also loses events on a busy machine.
 */
export function followEventPipe(path: string, onEvent: (event: EngineEvent) => void): Follower {
  rmSync(path);
  execFileSync("mkfifo", ["-m", "600", path]);
  const input = new Socket({
    fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK),
    writable: false,
  });
  // A pipe ends when it has no writer, as it would before the CLI has started.
  const ownWriter = openSync(path, constants.O_WRONLY);
  let damaged = false;
  const lines = createInterface({ input }).on("line", (line) => {
    // The parser's error is not passed on, because it quotes the line.
    const [, event] = attempt((): EngineEvent => JSON.parse(line));
    if (!event) damaged = true;
    // A summary is dropped after a damaged line, because it would mark the list of steps as complete.
    else if (!(damaged && event.summaryEvent)) onEvent(event);
  });
  const ended = once(lines, "close");
  return {
    tail: {
      async quit() {
        closeSync(ownWriter);
        await ended;
      },
    },
    rl: { close: noop },
  };
}
