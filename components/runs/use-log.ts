import { useQueries, useQueryClient } from "@tanstack/react-query";
import { range, uniq } from "es-toolkit";
import { useMemo } from "react";
import { call } from "@/components/data/call";
import type { RunEvent } from "@/lib/engine/types";
import { linesAmong, type LogLine, seqOfLine } from "./log-lines";
import type { RunStream } from "./use-run-events";

const PAGE_EVENTS = 500;
const BULK_EVENTS = 20_000;

export interface Log {
  count: number;
  /** Nothing while its page is on the way. */
  line(number: number): LogLine | undefined;
  /** Fetches what the stream left out. */
  all(): Promise<LogLine[]>;
}

async function eventsAfter(runId: string, after: number, limit: number): Promise<RunEvent[]> {
  return (await call("listEvents", { runId, cursor: String(after), limit })).data;
}

async function readUpTo(runId: string, lastSeq: number): Promise<RunEvent[]> {
  const pages = range(0, lastSeq, BULK_EVENTS).map((after) =>
    eventsAfter(runId, after, Math.min(BULK_EVENTS, lastSeq - after)),
  );
  return (await Promise.all(pages)).flat();
}

/** A log of which only the end was streamed. The pages around the lines in view are fetched as they are needed. */
export function useLog(runId: string, { events }: RunStream, inView: number[]): Log {
  const client = useQueryClient();
  const { bySeq, stepSeqs, lastSeq, skipped } = useMemo(() => {
    const lastSeq = events.at(-1)?.seq ?? 0;
    return {
      lastSeq,
      bySeq: new Map(events.map(({ seq, event }) => [seq, event])),
      stepSeqs: events.filter(({ event }) => event.type === "step").map(({ seq }) => seq),
      /** Everything after this number was streamed. */
      skipped:
        lastSeq -
        (events.length -
          1 -
          events.findLastIndex(({ seq }, index) => lastSeq - seq !== events.length - 1 - index)),
    };
  }, [events]);
  const pageOf = (seq: number): number => Math.floor((seq - 1) / PAGE_EVENTS) * PAGE_EVENTS;
  const wanted = uniq(
    inView
      .map((number) => seqOfLine(number, stepSeqs))
      .filter((seq) => seq <= skipped)
      .map(pageOf),
  );
  const pages = useQueries({
    queries: wanted.map((after) => ({
      queryKey: ["events", runId, after],
      queryFn: () => eventsAfter(runId, after, PAGE_EVENTS),
      staleTime: "static" as const,
    })),
  });
  return {
    count: lastSeq - stepSeqs.length,
    line(number) {
      const seq = seqOfLine(number, stepSeqs);
      const event = bySeq.get(seq) ?? pages[wanted.indexOf(pageOf(seq))]?.data?.[seq - 1 - pageOf(seq)];
      return event?.type === "log" ? { ...event, number } : undefined;
    },
    async all() {
      const start = await client.fetchQuery({
        queryKey: ["events", runId, "upTo", skipped],
        queryFn: () => readUpTo(runId, skipped),
        staleTime: "static",
      });
      return linesAmong([...start, ...events.filter(({ seq }) => seq > skipped).map(({ event }) => event)]);
    },
  };
}
