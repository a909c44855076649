"use client";

import { keepPreviousData } from "@tanstack/react-query";
import { range } from "es-toolkit";
import { useFormatter, useNow, useTranslations } from "next-intl";
import dynamic from "next/dynamic";
import type { ReactNode } from "react";
import { useRead } from "@/components/data/use-read";
import { useFilters } from "@/components/data/use-search-param";
import { DataAge } from "@/components/monitoring/freshness";
import { SectionHeader } from "@/components/shell/section-header";
import { Skeleton } from "@/components/ui/empty";
import { Fetched } from "@/components/ui/fetched";
import { FilterBar, FilterSelect } from "@/components/ui/filters";
import { dayOf, monthOf, shiftMonth } from "@/lib/platform/calendar";
import { currencyOf } from "./currency-key";
import { RatesNote } from "./rates-note";
import { NoSpend, SpendFilters } from "./spend-filters";

const ShowbackReport = dynamic(async () => (await import("./showback-report")).ShowbackReport, {
  loading: () => <Skeleton rows={5} />,
});

const MONTHS = 13;

export function ShowbackScreen(): ReactNode {
  const t = useTranslations("costs");
  const format = useFormatter();
  const [filters] = useFilters();
  const current = monthOf(dayOf(useNow()));
  const { month = current, tag } = filters;
  const by = filters.by === "tag" || filters.by === "costCentre" ? filters.by : "owner";
  const query = useRead(
    "getShowback",
    { month, by, tag, purse: currencyOf(filters.purse) },
    { placeholderData: keepPreviousData },
  );
  const months = range(MONTHS).map((ago) => shiftMonth(current, -ago));
  return (
    <>
      <SectionHeader page="showback" />
      <FilterBar>
        <FilterSelect
          name="month"
          label={t("month")}
          value={month}
          options={months.map((one) => [
            one,
            format.dateTime(new Date(one), { year: "numeric", month: "long", timeZone: "UTC" }),
          ])}
        />
        <SpendFilters by={by} dimensions={["owner", "costCentre"]} choices={query.data} />
      </FilterBar>
      <DataAge kinds={["bills"]} />
      <RatesNote
        purse={query.data?.purse}
        among={query.data?.purses ?? []}
        days={{ from: `${month}-01`, to: `${month}-31` }}
      />
      {month === current && <p className="text-dim">{t("monthOpen")}</p>}
      <Fetched query={query}>
        {({ rows, purse }) =>
          purse && rows.length > 0 ? <ShowbackReport {...{ rows, by, month, purse }} /> : <NoSpend />
        }
      </Fetched>
    </>
  );
}
