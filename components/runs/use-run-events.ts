import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import type { RunStatus } from "@/lib/provisioning/core/run-states";
import type { NumberedEvent } from "@/lib/provisioning/runs/events";
import type { RunUpdate } from "@/lib/provisioning/runs/follow-run";

const RECONNECT_MS = 1000;
/** How much of a long log comes at first. The rest is fetched when someone looks at it. */
const TAIL_EVENTS = 200;

export interface RunStream {
  events: NumberedEvent[];
  connection: "open" | "lost" | "ended";
}

/** Follows a run's events. The stream ends when the run rests, and a new status opens it again where it left off. */
export function useRunEvents(runId: string, status: RunStatus): RunStream {
  const client = useQueryClient();
  const position = useRef(0);
  const [stream, setStream] = useState<RunStream>({ events: [], connection: "open" });

  useEffect(() => {
    let source: EventSource;
    let retry: ReturnType<typeof setTimeout>;
    function connect(): void {
      source = new EventSource(
        `/api/runs/${runId}/events?after=${position.current}&tail=${position.current === 0 ? TAIL_EVENTS : 0}`,
      );
      source.onmessage = ({ data }) => {
        const update: RunUpdate = JSON.parse(data);
        position.current = update.events.at(-1)?.seq ?? position.current;

        setStream(({ events }) => ({
          events: events.concat(update.events),
          connection: update.last ? "ended" : "open",
        }));
        if (update.last) source.close();

        if (update.status !== status) void client.invalidateQueries({ queryKey: ["getRun", { runId }] });
      };
      // The browser gives up for good on an error status, such as that of a server that is restarting.
      source.onerror = () => {
        source.close();
        setStream(({ events }) => ({ events, connection: "lost" }));
        retry = setTimeout(connect, RECONNECT_MS);
      };
    }
    connect();
    return () => {
      source.close();
      clearTimeout(retry);
    };
  }, [client, runId, status]);

  return stream;
}
