import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import type { RunEvent } from "@/lib/engine/types";
import type { RunUpdate } from "@/lib/runs/follow-run";
import type { RunStatus } from "@/lib/runs/status";

const RECONNECT_MS = 1000;

export interface RunStream {
  events: RunEvent[];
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
      source = new EventSource(`/api/runs/${runId}/events?after=${position.current}`);
      source.onmessage = ({ data }) => {
        const update: RunUpdate = JSON.parse(data);
        position.current = update.events.at(-1)?.seq ?? position.current;
        const fresh = update.events.map(({ event }) => event);
        setStream(({ events }) => ({
          events: events.concat(fresh),
          connection: update.last ? "ended" : "open",
        }));
        if (update.last) source.close();
        if (update.status !== status) void client.invalidateQueries({ queryKey: ["run", runId] });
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
