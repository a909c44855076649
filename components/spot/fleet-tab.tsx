import clsx from "clsx";
import { uniq } from "es-toolkit";
import { Lightbulb, PiggyBank, Receipt, Server } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ChartCard } from "@/components/charts/chart-card";
import { type Series, seriesColor } from "@/components/charts/series";
import { currencyKey } from "@/components/costs/spend-filters";
import { useBlueprint } from "@/components/data/use-blueprint";
import { useRead } from "@/components/data/use-read";
import { AlertList } from "@/components/monitoring/alert-list";
import { DataAge, LIVE } from "@/components/monitoring/freshness";
import { SandboxBadge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Empty } from "@/components/ui/empty";
import { Fetched } from "@/components/ui/fetched";
import { Ago, Money, Percent } from "@/components/ui/figures";
import { Stat, Stats, Unknown } from "@/components/ui/stat";
import type { FleetView } from "@/lib/monitoring/spot/get-fleet";
import type { DeploymentView } from "@/lib/provisioning/deployments/get-deployment";
import { DaysFilter, useDays } from "./days-filter";
import { ActivityCard, NodesCard, TimelineCard } from "./fleet-tables";
import { ShockButton } from "./shock-dialog";

function FleetDetails({ fleet }: { fleet: FleetView }): ReactNode {
  const t = useTranslations("fleet");
  const { wanted, running, spot, rates, sandbox, samples, gaps, unpriced } = fleet;
  const savings = rates.filter(({ saving }) => Number(saving) > 0);
  const perHour = (some: FleetView["rates"], part: "hourly" | "saving"): ReactNode =>
    some.map((rate) => (
      <span key={rate.currency} className="block">
        <Money amount={rate[part]} currency={rate.currency} per="hour" />
      </span>
    ));
  const series: Series[] = [
    { label: t("billings.onDemand"), kind: "area", color: seriesColor(1) },
    { label: t("billings.spot"), kind: "area", color: seriesColor(0) },
    { label: t("wanted"), kind: "mark", color: "var(--ink)" },
  ];
  const rows = samples.map((sample) => ({
    x: sample.at,
    values: [sample.running - sample.spot, sample.spot, sample.wanted],
  }));
  return (
    <>
      <Card
        title={t("now")}
        aside={
          <>
            <span className="text-xs text-dim">{t.rich("seen", { ago: () => <Ago time={fleet.at} /> })}</span>
            {sandbox && <SandboxBadge />}
          </>
        }
      >
        <Stats>
          <Stat label={t("running")} note={t("wantedNote", { wanted })}>
            <span className={clsx(running < wanted && "text-bad")}>{running}</span>
          </Stat>
          <Stat label={t("spotShare")} note={t("split", { spot, rest: running - spot })}>
            {running > 0 ? <Percent share={spot / running} /> : "–"}
          </Stat>
          <Stat label={t("burn")} note={t("burnNote", { unpriced })}>
            {rates.length > 0 ? perHour(rates, "hourly") : unpriced > 0 ? <Unknown /> : "–"}
          </Stat>
          <Stat label={t("saving")}>
            {spot === 0 ? "–" : savings.length > 0 ? perHour(savings, "saving") : <Unknown />}
          </Stat>
        </Stats>
        {gaps.length > 0 && (
          <p className="border-t pt-3 text-xs text-dim">{gaps.map((gap) => t(`gaps.${gap}`)).join(" ")}</p>
        )}
      </Card>
      <ChartCard title={t("capacity")} fileName="capacity" sandbox={sandbox} data={{ series, rows }} />
      <TimelineCard fleet={fleet} />
      <NodesCard fleet={fleet} />
      {fleet.activity.length > 0 && <ActivityCard fleet={fleet} />}
    </>
  );
}

export function FleetTab({
  deployment: { id, account, blueprintId },
}: {
  deployment: DeploymentView;
}): ReactNode {
  const t = useTranslations("fleet");
  const query = useRead("fleet", { deploymentId: id, days: useDays() }, LIVE);
  const alerts = useRead("alerts", { deploymentId: id }, LIVE).data?.items ?? [];
  const { data: blueprint } = useBlueprint(blueprintId);
  const { nodes = [], limits = {}, currency } = query.data ?? {};
  const types = uniq([...Object.keys(limits), ...nodes.map(({ instanceType }) => instanceType)]).sort();
  const usual = useRead("accounts", null).data?.find((one) => one.id === account.id)?.currency;
  const purse = currencyKey({
    currency: currency ?? usual ?? "",
    sandbox: account.sandbox,
  });
  return (
    <div className="space-y-5">
      <div className="flex flex-wrap items-end gap-2">
        <div className="mr-auto -mb-1.5 w-40">
          <DaysFilter />
        </div>
        {account.sandbox && types.length > 0 && <ShockButton accountId={account.id} instanceTypes={types} />}
        <ButtonLink icon={Receipt} href={`/costs?deployment=${id}&purse=${purse}`}>
          {t("costs")}
        </ButtonLink>
        <ButtonLink
          icon={PiggyBank}
          href={`/costs/budgets?dialog=add&deployment=${id}`}
          needs="manageBudgets"
        >
          {t("budget")}
        </ButtonLink>
        <ButtonLink
          icon={Lightbulb}
          href={`/spot/advisor?deploymentId=${id}`}
          blocked={blueprint?.advisable ? undefined : t("noAdvice")}
        >
          {t("advice")}
        </ButtonLink>
      </div>
      <DataAge kinds={["fleet", "market", "interruptions", "load"]} accountId={account.id} />
      {alerts.length > 0 && (
        <Card flush title={t("alerts")}>
          <AlertList alerts={alerts} />
        </Card>
      )}
      <Fetched query={query}>
        {(fleet) =>
          fleet &&
          (fleet.samples.some(({ wanted, running }) => wanted + running > 0) || fleet.events.length > 0) ? (
            <FleetDetails fleet={fleet} />
          ) : (
            <Empty icon={Server} title={t("empty")} text={t("emptyHelp")} />
          )
        }
      </Fetched>
    </div>
  );
}
