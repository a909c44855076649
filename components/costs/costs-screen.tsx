"use client";

import { keepPreviousData } from "@tanstack/react-query";
import { useNow, useTranslations } from "next-intl";
import dynamic from "next/dynamic";
import type { ReactNode } from "react";
import { DayRangeFields } from "@/components/charts/day-range-fields";
import { useRead } from "@/components/data/use-read";
import { useFilters } from "@/components/data/use-search-param";
import { DataAge } from "@/components/monitoring/freshness";
import { SectionHeader } from "@/components/shell/section-header";
import { Button } from "@/components/ui/button";
import { Skeleton } from "@/components/ui/empty";
import { Fetched } from "@/components/ui/fetched";
import { FilterBar, FilterSelect } from "@/components/ui/filters";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { DIMENSIONS, usualRange } from "@/lib/monitoring/costs/dimensions";
import { dayOf } from "@/lib/platform/calendar";
import { currencyOf } from "./currency-key";
import { RatesNote } from "./rates-note";
import { NoSpend, SpendFilters } from "./spend-filters";

const SpendReport = dynamic(async () => (await import("./spend-report")).SpendReport, {
  loading: () => <Skeleton rows={5} />,
});

export function CostsScreen(): ReactNode {
  const t = useTranslations("costs");
  const [filters, setFilters] = useFilters();
  const today = dayOf(useNow());
  const {
    from = usualRange(today).from,
    to = today,
    tag,
    account: accountId,
    deployment: deploymentId,
  } = filters;
  const by = DIMENSIONS.find((dimension) => dimension === filters.by) ?? "deployment";
  const query = useRead(
    "getCosts",
    { from, to, by, tag, accountId, deploymentId, purse: currencyOf(filters.purse) },
    { placeholderData: keepPreviousData },
  );
  const { data: accounts = [] } = useRead("listAccounts", null);
  return (
    <>
      <SectionHeader page="spend" />
      <FilterBar>
        <DayRangeFields {...{ from, to }} error={query.error} />
        <SpendFilters by={by} dimensions={DIMENSIONS} choices={query.data} />
        <FilterSelect
          name="account"
          label={t("dimensions.account")}
          any={t("allAccounts")}
          options={accounts.map(({ id, name }) => [id, name])}
        />
      </FilterBar>
      {deploymentId && (
        <Notice
          tone="neutral"
          action={
            <Button small onClick={() => setFilters({ deployment: undefined })}>
              {t("showAll")}
            </Button>
          }
        >
          <Link className="link" href={`/deployments/${deploymentId}`}>
            {t("oneDeployment")}
          </Link>
        </Notice>
      )}
      <DataAge kinds={["bills"]} accountId={accountId} />
      <RatesNote purse={query.data?.purse} among={query.data?.purses ?? []} days={{ from, to }} />
      <Fetched query={query}>
        {(costs) =>
          costs.purse && costs.groups.length > 0 ? (
            <SpendReport costs={costs} by={by} purse={costs.purse} />
          ) : (
            <NoSpend />
          )
        }
      </Fetched>
    </>
  );
}
