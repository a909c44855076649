import { open } from "node:fs/promises";
import type { EngineEvent } from "@pulumi/pulumi/automation/index.js";
import { attempt, delay, noop } from "es-toolkit";

const POLL_MS = 200;

/** What the SDK calls once the CLI has ended. */
interface Follower {
  tail: { quit(): Promise<void> };
  rl: { close(): void };
}

/** Drops a last line that is unfinished. After a damaged line it withholds the summary, which would vouch for the rest. */
async function readEvents(
  path: string,
  onEvent: (event: EngineEvent) => void,
  ended: AbortSignal,
): Promise<void> {
  const file = await open(path);
  const decoder = new TextDecoder();
  let unfinished = "";
  let damaged = false;
  try {
    for (;;) {
      // Only a read that began after the CLI ended can show that nothing is left.
      const hadEnded = ended.aborted;
      const { buffer, bytesRead } = await file.read();
      const lines = decoder.decode(buffer.subarray(0, bytesRead), { stream: true }).split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      for (const line of lines) {
        // The parser's error is not passed on, because it quotes the line, which may hold a secret.
        const [, event] = attempt((): EngineEvent => JSON.parse(line));
        if (!event) damaged = true;
        else if (!(damaged && event.summaryEvent)) onEvent(event);
      }
      if (bytesRead > 0) continue;
      if (hadEnded) return;
      await delay(POLL_MS, { signal: ended }).catch(noop);
    }
  } finally {
    await file.close();
  }
}

/**
 * Follows the file to which a CLI up to 3.205 writes its events. The SDK's own reader starts a last read beside
 * the one in progress and waits for either, so on a busy machine it loses or repeats events.
 */
export function followEventFile(path: string, onEvent: (event: EngineEvent) => void): Follower {
  const ended = new AbortController();
  const reading = readEvents(path, onEvent, ended.signal);
  return {
    tail: {
      quit() {
        ended.abort();
        return reading;
      },
    },
    rl: { close: noop },
  };
}
