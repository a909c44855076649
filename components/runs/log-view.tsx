import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { Download } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { download } from "@/components/data/download";
import { useDebounced } from "@/components/data/use-debounced";
import { Badge } from "@/components/ui/badge";
import { Button, Spinner } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { CopyButton } from "@/components/ui/copy";
import { ProblemNotice } from "@/components/ui/notice";
import { useLog } from "./use-log";
import type { RunStream } from "./use-run-events";

const LINE_HEIGHT = 20;
const ERROR_LINE = /\berror:|\bfailed\b/i;

function Marked({ text, needle }: { text: string; needle: string }): ReactNode {
  const start = needle ? text.toLowerCase().indexOf(needle) : -1;
  if (start < 0) return text;
  const end = start + needle.length;
  return (
    <>
      {text.slice(0, start)}
      <mark>{text.slice(start, end)}</mark>
      {text.slice(end)}
    </>
  );
}

export function LogView({
  runId,
  stream,
  fileName,
}: {
  runId: string;
  stream: RunStream;
  fileName: string;
}): ReactNode {
  const t = useTranslations("log");
  const { connection } = stream;
  const [search, setSearch] = useState("");
  const needle = useDebounced(search.trim().toLowerCase(), 150);
  const [inView, setInView] = useState<number[]>([]);
  const log = useLog(runId, stream, needle ? [] : inView);
  const matching = useQuery({
    queryKey: ["matches", runId, needle, log.count],
    queryFn: async () => (await log.all()).filter(({ text }) => text.toLowerCase().includes(needle)),
    enabled: needle !== "",
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const matches = needle ? matching.data : undefined;
  const count = matches?.length ?? log.count;
  const wholeLog = async (): Promise<string> =>
    (await log.all()).map(({ at, text }) => `${at} ${text}\n`).join("");
  const save = useMutation({ mutationFn: async () => download(fileName, await wholeLog()) });

  const scroller = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  // eslint-disable-next-line react-hooks/incompatible-library -- the React compiler is not in use
  const rows = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => LINE_HEIGHT,
    overscan: 30,
    onChange: (changed) => setInView(changed.getVirtualIndexes().map((index) => index + 1)),
  });
  useLayoutEffect(() => {
    if (following.current) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [count]);

  return (
    <Card
      flush
      title={t("title")}
      aside={
        <>
          {connection === "lost" && (
            <Badge tone="warn" busy>
              {t("reconnecting")}
            </Badge>
          )}
          {needle && matching.isFetching && <Spinner />}
          <span className="text-xs text-dim">
            {matches ? t("matches", { count, total: log.count }) : t("lines", { count })}
          </span>
          <input
            type="search"
            aria-label={t("search")}
            placeholder={t("search")}
            className="control min-h-7 w-40 text-xs"
            value={search}
            onChange={(event) => setSearch(event.target.value)}
          />
          <CopyButton text={wholeLog} label={t("copy")} />
          <Button small variant="quiet" icon={Download} busy={save.isPending} onClick={() => save.mutate()}>
            {t("download")}
          </Button>
          <ProblemNotice error={save.error ?? matching.error} />
        </>
      }
    >
      <div
        ref={scroller}
        role="log"
        aria-live="off"
        aria-label={t("title")}
        tabIndex={0}
        className="h-80 overflow-auto bg-sunken py-2 font-mono text-xs leading-5 -outline-offset-2"
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) =>
          (following.current = scrollHeight - scrollTop - clientHeight < LINE_HEIGHT)
        }
      >
        {count === 0 && (
          <p className="px-4 font-sans text-dim">
            {t(needle ? "noMatch" : connection === "ended" ? "empty" : "waiting")}
          </p>
        )}
        <div className="relative" style={{ height: rows.getTotalSize() }}>
          {rows.getVirtualItems().map(({ index, start }) => {
            const line = matches ? matches[index] : log.line(index + 1);
            return (
              line && (
                <div
                  key={line.number}
                  title={line.at}
                  className={clsx(
                    "absolute flex gap-3 pr-4 whitespace-pre",
                    ERROR_LINE.test(line.text) && "text-bad",
                  )}
                  style={{ top: start }}
                >
                  <span aria-hidden className="w-13 shrink-0 text-right text-dim select-none">
                    {line.number}
                  </span>
                  <span>
                    <Marked text={line.text} needle={needle} />
                  </span>
                </div>
              )
            );
          })}
        </div>
      </div>
    </Card>
  );
}
