"use client";

import { useFormatter, useLocale, useNow, useTranslations } from "next-intl";
import type { ReactNode } from "react";

interface MoneyProps {
  amount: string;
  currency: string;
  per?: "hour" | "month";
  signed?: boolean;
}

export function Money({ amount, currency, per, signed }: MoneyProps): ReactNode {
  const t = useTranslations("common");
  const digits = per === "hour" ? 3 : 2;
  const text = useFormatter().number(Number(amount), {
    style: "currency",
    currency,
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    signDisplay: signed ? "exceptZero" : "auto",
  });
  return (
    <span className="whitespace-nowrap tabular-nums">
      {text}
      {per && <span className="text-xs font-normal text-dim">{t("per", { per })}</span>}
    </span>
  );
}

export function Percent({ share, digits = 0 }: { share: number; digits?: number }): ReactNode {
  return (
    <span className="tabular-nums">
      {useFormatter().number(share, { style: "percent", maximumFractionDigits: digits })}
    </span>
  );
}

export function Moment({ time }: { time: string }): ReactNode {
  return (
    <time dateTime={time} className="tabular-nums" suppressHydrationWarning>
      {new Date(time).toLocaleString(useLocale(), { dateStyle: "medium", timeStyle: "short" })}
    </time>
  );
}

export function Ago({ time }: { time: string }): ReactNode {
  const t = useTranslations("common");
  const format = useFormatter();
  const locale = useLocale();
  const now = useNow({ updateInterval: 30_000 });
  const date = new Date(time);
  return (
    <time
      dateTime={time}
      title={date.toLocaleString(locale, { timeZoneName: "short" })}
      suppressHydrationWarning
    >
      {now.getTime() - date.getTime() < 60_000 ? t("justNow") : format.relativeTime(date, now)}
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
      {t("duration", { minutes: Math.floor(seconds / 60), seconds: seconds % 60 })}
    </span>
  );
}
