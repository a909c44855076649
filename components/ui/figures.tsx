"use client";

import { millisecondsInDay } from "date-fns/constants";
import { useFormatter, useLocale, useNow, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useHydrated } from "@/components/data/use-hydrated";

interface MoneyProps {
  amount: string;
  currency: string;
  per?: "hour" | "month";
  signed?: boolean;
  digits?: number;
  /** More digits are shown where the amount has them. */
  maxDigits?: number;
}

export function Money({
  amount,
  currency,
  per,
  signed,
  digits = per === "hour" ? 3 : 2,
  maxDigits = digits,
}: MoneyProps): ReactNode {
  const t = useTranslations("common");

  const text = useFormatter().number(Number(amount), {
    style: "currency",
    currency,
    minimumFractionDigits: digits,
    maximumFractionDigits: maxDigits,
    signDisplay: signed ? "exceptZero" : "auto",
  });
  return (
    <span className="whitespace-nowrap tabular-nums">
      {text}
      {per && <span className="text-xs font-normal text-dim">{t("per", { per })}</span>}
    </span>
  );
}

export function Percent({
  share,
  digits = 0,
  signed,
}: {
  share: number;
  digits?: number;
  signed?: boolean;
}): ReactNode {
  return (
    <span className="tabular-nums">
      {useFormatter().number(share, {
        style: "percent",
        maximumFractionDigits: digits,
        signDisplay: signed ? "exceptZero" : "auto",
      })}
    </span>
  );
}

/** In the reader's own zone, and named. The server does not know that zone, so it writes UTC. */
function useMoment(time: string): string {
  const timeZone = useHydrated() ? undefined : "UTC";
  return new Date(time).toLocaleString(useLocale(), {
    year: "numeric",
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
    timeZoneName: "short",
    timeZone,
  });
}

export function Moment({ time }: { time: string }): ReactNode {
  // Node and the browser can differ in their spaces.
  return (
    <time dateTime={time} className="tabular-nums" suppressHydrationWarning>
      {useMoment(time)}
    </time>
  );
}

export function Ago({ time }: { time: string }): ReactNode {
  const t = useTranslations("common");
  const format = useFormatter();

  const now = useNow({ updateInterval: 30_000 });
  const date = new Date(time);
  return (
    <time dateTime={time} title={useMoment(time)} suppressHydrationWarning>
      {now.getTime() - date.getTime() < 60_000 ? t("justNow") : format.relativeTime(date, now)}
    </time>
  );
}

export const SOON_MS = 3 * millisecondsInDay;

/** How long it is until a time. Within three days, it stands out. */
export function Due({ time }: { time: string }): ReactNode {
  const now = useNow({ updateInterval: 30_000 });
  const isSoon = Date.parse(time) - now.getTime() <= SOON_MS;
  return (
    <time
      dateTime={time}
      title={useMoment(time)}
      className={isSoon ? "font-medium text-warn" : undefined}
      suppressHydrationWarning
    >
      {useFormatter().relativeTime(new Date(time), now)}
    </time>
  );
}

/** Without an end, it counts up. */
export function Elapsed({ from, to }: { from: string; to?: string }): ReactNode {
  const t = useTranslations("common");
  const now = useNow({ updateInterval: to ? undefined : 500 });
  const seconds = Math.max(0, Math.round(((to ? Date.parse(to) : now.getTime()) - Date.parse(from)) / 1000));
  return (
    <span className="whitespace-nowrap tabular-nums" suppressHydrationWarning>
      {seconds < 3600
        ? t("duration", { minutes: Math.floor(seconds / 60), seconds: seconds % 60 })
        : t("longDuration", { hours: Math.floor(seconds / 3600), minutes: Math.floor(seconds / 60) % 60 })}
    </span>
  );
}
