import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { Download } from "lucide-react";
import { useTranslations } from "next-intl";
import { useDeferredValue, useLayoutEffect, useMemo, useRef, useState, type ReactNode } from "react";
import { download } from "@/components/data/download";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { CopyButton } from "@/components/ui/copy";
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
  stream: { events, connection },
  fileName,
}: {
  stream: RunStream;
  fileName: string;
}): ReactNode {
  const t = useTranslations("log");
  const [search, setSearch] = useState("");
  const needle = useDeferredValue(search.trim().toLowerCase());
  const lines = useMemo(
    () =>
      events.filter((event) => event.type === "log").map((line, index) => ({ ...line, number: index + 1 })),
    [events],
  );
  const shown = useMemo(
    () => (needle ? lines.filter(({ text }) => text.toLowerCase().includes(needle)) : lines),
    [lines, needle],
  );
  const wholeLog = (): string => lines.map(({ at, text }) => `${at} ${text}\n`).join("");

  const scroller = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  // eslint-disable-next-line react-hooks/incompatible-library -- the React compiler is not in use
  const rows = useVirtualizer({
    count: shown.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => LINE_HEIGHT,
    overscan: 30,
  });
  useLayoutEffect(() => {
    if (following.current) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [shown.length]);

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
          <span className="text-xs text-dim">
            {needle
              ? t("matches", { count: shown.length, total: lines.length })
              : t("lines", { count: lines.length })}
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
          <Button small variant="quiet" icon={Download} onClick={() => download(fileName, wholeLog())}>
            {t("download")}
          </Button>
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
        {shown.length === 0 && (
          <p className="px-4 font-sans text-dim">
            {t(needle ? "noMatch" : connection === "ended" ? "empty" : "waiting")}
          </p>
        )}
        <div className="relative" style={{ height: rows.getTotalSize() }}>
          {rows.getVirtualItems().map(({ index, start }) => {
            const line = shown[index];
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
                  <span aria-hidden className="w-11 shrink-0 text-right text-dim select-none">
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
