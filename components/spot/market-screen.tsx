"use client";

import { keepPreviousData } from "@tanstack/react-query";
import { groupBy, uniq } from "es-toolkit";
import { ChartLine, Eye, EyeOff } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ChartCard } from "@/components/charts/chart-card";
import { type Series, seriesColor } from "@/components/charts/series";
import { issueAt, useAction } from "@/components/data/use-action";
import { useRead } from "@/components/data/use-read";
import { useFilters } from "@/components/data/use-search-param";
import { useDenial } from "@/components/data/viewer";
import { Picker } from "@/components/form/picker";
import { DataAge } from "@/components/monitoring/freshness";
import { SectionHeader } from "@/components/shell/section-header";
import { Button } from "@/components/ui/button";
import { Empty } from "@/components/ui/empty";
import { Fetched } from "@/components/ui/fetched";
import { Labelled } from "@/components/ui/labelled";
import { ProblemNotice } from "@/components/ui/notice";
import { isSandbox } from "@/components/wizard/place-fields";
import type { AccountView } from "@/lib/identity/accounts/list-accounts";
import type { MarketView } from "@/lib/monitoring/spot/get-market";
import { DaysFilter, useDays } from "./days-filter";
import { HeatMap } from "./heat-map";
import { ShockButton } from "./shock-dialog";
import { whereAmong, WhereFields } from "./where-fields";

function PriceHistory({
  view: { markets, prices, limits, instanceType = "" },
  sandbox,
}: {
  view: MarketView;
  sandbox: boolean;
}): ReactNode {
  const t = useTranslations("market");
  const own = markets.filter((market) => market.instanceType === instanceType);
  const { onDemand, currency, at = "" } = own[0] ?? {};
  const marks = [
    ...(onDemand ? [{ label: t("onDemand"), value: onDemand, color: "var(--ink)" }] : []),
    ...limits.map(({ deployment, limit }) => ({
      label: t("limitOf", { deployment }),
      value: limit,
      color: "var(--bad)",
    })),
  ];
  const series = [
    ...own.map(({ zone }, index): Series => ({ label: zone, kind: "step", color: seriesColor(index) })),
    ...marks.map((mark): Series => ({ ...mark, kind: "mark" })),
  ];
  // A price holds until the next one.
  const latest = new Map<string, string>();
  const rows = Object.entries({ [at]: [], ...groupBy(prices, (point) => point.at) })
    .sort(([one], [other]) => one.localeCompare(other))
    .map(([x, points]) => {
      for (const { zone, price } of points) latest.set(zone, price);
      return {
        x,
        values: [...own.map(({ zone }) => latest.get(zone) ?? null), ...marks.map(({ value }) => value)],
      };
    });
  return (
    <ChartCard
      title={t("history", { instanceType })}
      fileName={`prices-${instanceType}`}
      sandbox={sandbox}
      data={{ series, rows, currency }}
    >
      {!onDemand && t("noOnDemand")}
    </ChartCard>
  );
}

export function MarketScreen({ accounts }: { accounts: AccountView[] }): ReactNode {
  const t = useTranslations("market");
  const denial = useDenial("operate");
  const [filters, setFilters] = useFilters();
  const query = useRead(
    "getMarket",
    { accountId: filters.accountId, region: filters.region, instanceType: filters.type, days: useDays() },
    { placeholderData: keepPreviousData },
  );
  const where = whereAmong(accounts, filters, query.data?.place);
  const sandbox = isSandbox(accounts, where?.accountId);
  const action = useAction("watchTypes");
  const types = uniq(query.data?.markets.map(({ instanceType }) => instanceType) ?? []);

  function watch(type: string, watch: boolean): void {
    if (!where) return;
    action.mutate({ ...where, instanceTypes: [type], watch });
    if (watch) setFilters({ ...where, type });
  }

  return (
    <>
      <SectionHeader page="market">
        {where && sandbox && types.length > 0 && (
          <ShockButton accountId={where.accountId} instanceTypes={types} />
        )}
      </SectionHeader>
      {where && (
        <div className="grid items-start gap-x-3 gap-y-1 sm:grid-cols-2 lg:grid-cols-4">
          <WhereFields {...{ accounts, where }}>
            <DaysFilter />
            <Labelled label={t("watch")} help={denial} issue={issueAt(action.error, "instanceTypes")}>
              {(control) => (
                <Picker
                  query={{ list: "allInstanceTypes" }}
                  value=""
                  onChange={(type) => watch(type, true)}
                  control={control}
                />
              )}
            </Labelled>
          </WhereFields>
        </div>
      )}
      <ProblemNotice error={action.error} />
      <DataAge kinds={["market"]} accountId={where?.accountId} />
      <Fetched query={query}>
        {(view) =>
          view.markets.length === 0 ? (
            <Empty
              framed
              icon={ChartLine}
              title={t(view.watched.length > 0 ? "waiting" : "empty")}
              text={t("emptyHelp")}
            />
          ) : (
            <>
              <PriceHistory {...{ view, sandbox }} />
              <HeatMap
                markets={view.markets}
                sandbox={sandbox}
                action={(type) => {
                  const watched = view.watched.includes(type);
                  return (
                    <Button
                      small
                      variant="quiet"
                      icon={watched ? EyeOff : Eye}
                      blocked={denial}
                      onClick={() => watch(type, !watched)}
                    >
                      {t(watched ? "unwatch" : "keepWatching")}
                    </Button>
                  );
                }}
              />
            </>
          )
        }
      </Fetched>
    </>
  );
}
