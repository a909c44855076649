"use client";

import { keepPreviousData } from "@tanstack/react-query";
import { compact, groupBy, range } from "es-toolkit";
import { useFormatter, useNow, useTranslations } from "next-intl";
import { Fragment, type ReactNode } from "react";
import { CsvButton } from "@/components/charts/csv-button";
import { FigureCard } from "@/components/charts/figure-card";
import type { Cell } from "@/components/data/csv";
import { useRead } from "@/components/data/use-read";
import { useFilters } from "@/components/data/use-search-param";
import { DataAge } from "@/components/monitoring/freshness";
import { SectionHeader } from "@/components/shell/section-header";
import { Fetched } from "@/components/ui/fetched";
import { Money } from "@/components/ui/figures";
import { FilterBar, FilterSelect } from "@/components/ui/filters";
import { Table } from "@/components/ui/table";
import type { Dimension } from "@/lib/monitoring/costs/dimensions";
import type { Showback } from "@/lib/monitoring/costs/get-showback";
import { dayOf, monthOf, shiftMonth } from "@/lib/platform/calendar";
import { found } from "@/lib/platform/errors";
import { inCents, type SpendCurrency, total } from "@/lib/platform/money";
import { currencyOf } from "./currency-key";
import { RatesNote } from "./rates-note";
import { NoSpend, SpendFilters, useGroupName } from "./spend-filters";

const MONTHS = 13;

function Report({
  rows,
  by,
  month,
  purse: { currency, sandbox },
}: {
  rows: Showback["rows"];
  by: Dimension;
  month: string;
  purse: SpendCurrency;
}): ReactNode {
  const t = useTranslations("costs");
  const nameOf = useGroupName(by);
  const cents = inCents(rows.map(({ billed }) => billed));
  const groups = Object.values(
    groupBy(
      rows.map((row, index) => ({ ...row, cents: cents[index] ?? "0" })),
      ({ key }) => JSON.stringify(key),
    ),
  );
  const columns = [t(`dimensions.${by}`), t("dimensions.deployment"), t("bill")];
  const csv = (some = rows): Cell[][] => [
    [t("month"), ...columns, t("currency")],
    ...some.map((row) => [
      month,
      nameOf(row),
      row.deployment ?? t("unmatched"),
      Number(row.billed),
      currency,
    ]),
  ];
  return (
    <FigureCard title={t("report", { month })} fileName={`showback-${month}`} sandbox={sandbox} csv={csv}>
      <Table label={t("report", { month })} columns={columns}>
        {groups.map((own, position) => (
          <Fragment key={position}>
            <tr className="bg-sunken font-medium">
              <td>{nameOf(found(own[0]))}</td>
              <td>
                <CsvButton
                  name={compact([sandbox && "sandbox", "showback", month, nameOf(found(own[0]))]).join("-")}
                  rows={() => csv(own)}
                />
              </td>
              <td>
                <Money amount={total(own.map((row) => row.cents))} currency={currency} />
              </td>
            </tr>
            {own.map((row) => (
              <tr key={row.deploymentId}>
                <td />
                <td>{row.deployment ?? t("unmatched")}</td>
                <td>
                  <Money amount={row.cents} currency={currency} />
                </td>
              </tr>
            ))}
          </Fragment>
        ))}
        <tr className="font-medium">
          <td colSpan={2}>{t("total")}</td>
          <td>
            <Money amount={total(cents)} currency={currency} />
          </td>
        </tr>
      </Table>
    </FigureCard>
  );
}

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
          purse && rows.length > 0 ? <Report {...{ rows, by, month, purse }} /> : <NoSpend />
        }
      </Fetched>
    </>
  );
}
