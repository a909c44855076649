"use client";

import { sortBy, without } from "es-toolkit";
import { Gauge, Plus } from "lucide-react";
import { useNow, useTranslations } from "next-intl";
import dynamic from "next/dynamic";
import type { ReactNode } from "react";
import { BudgetBar } from "@/components/costs/budget-bar";
import { RatesNote } from "@/components/costs/rates-note";
import { currencyKey } from "@/components/costs/currency-key";
import { useRead } from "@/components/data/use-read";
import { StatusBadges } from "@/components/deployments/status-badge";
import { AlertList } from "@/components/monitoring/alert-list";
import { DataAge, LIVE } from "@/components/monitoring/freshness";
import { SampleButton, SampleNotice } from "@/components/monitoring/sample-notice";
import { SectionHeader } from "@/components/shell/section-header";
import { SandboxBadge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Empty, Skeleton } from "@/components/ui/empty";
import { Fetched } from "@/components/ui/fetched";
import { Money, Percent } from "@/components/ui/figures";
import { Link } from "@/components/ui/link";
import { Stat, Stats, Unknown } from "@/components/ui/stat";
import type { Headcount, Overview } from "@/lib/monitoring/costs/overview";
import { dayOf, monthOf } from "@/lib/platform/calendar";
import type { SpendCurrency } from "@/lib/platform/money";
import { MoversCard, SavingsCard } from "./insights";

const MonthChart = dynamic(async () => (await import("./month-chart")).MonthChart, {
  loading: () => <Skeleton rows={5} />,
});

const SHOWN_ALERTS = 6;

function CurrencyCard({
  purse,
  nodes,
  among,
}: {
  among: SpendCurrency[];
  purse: Overview["purses"][number];
  nodes: Headcount | undefined;
}): ReactNode {
  const t = useTranslations("overview");
  const { currency, sandbox, hourly, billed, spent, forecast, saved, budget } = purse;
  const money = (amount: string): ReactNode => <Money {...{ amount, currency }} />;
  return (
    <Card
      title={t(purse.converted ? "total" : "purse", { currency, sandbox: String(sandbox) })}
      aside={
        <>
          {sandbox && <SandboxBadge />}
          <ButtonLink small href={`/costs?purse=${currencyKey(purse)}&from=${monthOf(dayOf(useNow()))}-01`}>
            {t("breakDown")}
          </ButtonLink>
        </>
      }
    >
      <Stats>
        <Stat
          label={t("burn")}
          note={t(hourly === null ? "burnUnknown" : "burnNote", { unpriced: nodes?.unpriced ?? 0 })}
        >
          {hourly === null ? <Unknown /> : <Money amount={hourly} currency={currency} per="hour" />}
        </Stat>
        <Stat label={t("billed")} note={t("billedNote")}>
          {money(billed)}
        </Stat>
        <Stat
          label={t("forecast")}
          note={
            budget ? (
              <BudgetBar {...{ spent, forecast, budget, currency }} />
            ) : (
              <Link href="/costs/budgets" className="link">
                {t("setBudget")}
              </Link>
            )
          }
        >
          {money(forecast)}
        </Stat>
        <Stat label={t("saved")} note={t("savedNote")}>
          {money(saved)}
        </Stat>
      </Stats>
      <RatesNote
        {...{ purse, among }}
        days={{ from: purse.days[0]?.day ?? "", to: purse.days.at(-1)?.day ?? "" }}
      />
    </Card>
  );
}

function Spend({ totals, purses, nodes }: Overview): ReactNode {
  const all = [...totals, ...purses];
  // Real money, and a total where there is one.
  const [main] = sortBy(all, ["sandbox"]);
  const card = (purse: Overview["purses"][number]): ReactNode => (
    <CurrencyCard
      key={currencyKey(purse)}
      purse={purse}
      among={purses}
      nodes={nodes.find(({ sandbox }) => sandbox === purse.sandbox)}
    />
  );
  return (
    main && (
      <>
        {card(main)}
        <div className="grid items-start gap-5 lg:grid-cols-[minmax(0,1fr)_25rem]">
          <MonthChart purse={main} />
          <div className="space-y-5">
            <MoversCard purse={main} />
            <SavingsCard />
          </div>
        </div>
        {without(all, main).map(card)}
      </>
    )
  );
}

function Work({ nodes, active }: Overview): ReactNode {
  const t = useTranslations("overview");
  return (
    <Card title={t("running")}>
      {nodes.map(({ sandbox, running, spot }) => (
        <Stats key={String(sandbox)}>
          <Stat label={t("nodes")} note={sandbox && <SandboxBadge />}>
            {running}
          </Stat>
          <Stat label={t("spotShare")}>{running > 0 ? <Percent share={spot / running} /> : "–"}</Stat>
        </Stats>
      ))}
      <ul className="space-y-2 border-t pt-3 first:border-0 first:pt-0">
        {active.length === 0 && <li className="text-dim">{t("noRuns")}</li>}
        {active.map((deployment) => (
          <li key={deployment.id} className="flex flex-wrap items-center justify-between gap-2">
            <Link
              href={deployment.openRun ? `/runs/${deployment.openRun.id}` : `/deployments/${deployment.id}`}
              className="link"
            >
              {deployment.name}
            </Link>
            <StatusBadges deployment={deployment} />
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function OverviewScreen(): ReactNode {
  const t = useTranslations("overview");
  const query = useRead("getOverview", null, LIVE);
  const alerts = useRead("listAlerts", { limit: SHOWN_ALERTS }, LIVE);
  return (
    <>
      <SectionHeader page="overview">
        {query.data?.sample === null && query.data.purses.length > 0 && <SampleButton />}
      </SectionHeader>
      <DataAge kinds={["fleet", "bills", "market", "interruptions", "load"]} />
      <Fetched query={query}>
        {(overview) => (
          <>
            {overview.sample && <SampleNotice state={overview.sample} />}
            <Spend {...overview} />
            {overview.purses.length === 0 && !overview.sample && (
              <Empty framed icon={Gauge} title={t("empty")} text={t("emptyHelp")}>
                <ButtonLink href="/new" variant="primary" icon={Plus} needs="deploy">
                  {t("deploy")}
                </ButtonLink>
                <SampleButton />
              </Empty>
            )}
            <div className="grid items-start gap-5 lg:grid-cols-[minmax(0,1fr)_25rem]">
              <Card
                flush
                title={t("attention")}
                aside={
                  <ButtonLink small href="/alerts">
                    {t("allAlerts")}
                  </ButtonLink>
                }
              >
                <Fetched query={alerts}>
                  {({ data: items }) =>
                    items.length > 0 ? (
                      <AlertList alerts={items} />
                    ) : (
                      <p className="p-4 text-dim">{t("calm")}</p>
                    )
                  }
                </Fetched>
              </Card>
              <Work {...overview} />
            </div>
          </>
        )}
      </Fetched>
    </>
  );
}
