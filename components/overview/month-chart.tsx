import { useNow, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ChartCard } from "@/components/charts/chart-card";
import { type Series, seriesColor } from "@/components/charts/series";
import type { Overview } from "@/lib/monitoring/costs/overview";
import { dayOf, daysOfMonth, eachDay, monthOf } from "@/lib/platform/calendar";
import { total } from "@/lib/platform/money";

/** The month's spend as it adds up, and where it is heading, against the budget. */
export function MonthChart({
  purse: { currency, sandbox, days, forecast, budget },
}: {
  purse: Overview["purses"][number];
}): ReactNode {
  const t = useTranslations("overview");
  const month = eachDay(daysOfMonth(monthOf(dayOf(useNow()))));
  const upTo = (index: number, part: "billed" | "likely"): string =>
    total(days.slice(0, index + 1).map((day) => day[part]));
  const now = Number(upTo(days.length, "likely"));
  const rows = month.map((x, index) => {
    const ahead = index + 1 - days.length;
    const expected =
      ahead > 0
        ? now + ((Number(forecast) - now) * ahead) / (month.length - days.length)
        : Number(upTo(index, "likely"));
    return {
      x,
      values: [ahead > 0 ? null : upTo(index, "billed"), expected.toFixed(2), ...(budget ? [budget] : [])],
    };
  });
  const series: Series[] = [
    { label: t("billedSoFar"), kind: "bar", color: seriesColor(0) },
    { label: t("expected"), kind: "step", color: seriesColor(1) },
    ...(budget ? [{ label: t("budget"), kind: "mark", color: "var(--ink)" } as const] : []),
  ];
  return (
    <ChartCard
      title={t("month", { currency })}
      fileName="month"
      sandbox={sandbox}
      data={{ series, rows, daily: true, currency }}
    />
  );
}
