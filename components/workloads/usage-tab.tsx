import { groupBy } from "es-toolkit";
import { Receipt } from "lucide-react";
import { useNow, useTranslations } from "next-intl";
import dynamic from "next/dynamic";
import type { ReactNode } from "react";
import { DayRangeFields } from "@/components/charts/day-range-fields";
import type { DeploymentProps } from "@/components/data/deployment-props";
import { useRead } from "@/components/data/use-read";
import { useFilters } from "@/components/data/use-search-param";
import { DataAge } from "@/components/monitoring/freshness";
import { Empty, Skeleton } from "@/components/ui/empty";
import { Fetched } from "@/components/ui/fetched";
import { FilterBar, FilterSelect } from "@/components/ui/filters";
import { dayOf, shiftDay } from "@/lib/platform/calendar";

const UsageReport = dynamic(async () => (await import("./usage-report")).UsageReport, {
  loading: () => <Skeleton rows={5} />,
});

const BY_JOBS = ["user", "queue", "job"] as const;
const USUAL_DAYS = 30;

export function UsageTab({ deployment: { id, workload, account } }: DeploymentProps): ReactNode {
  const t = useTranslations("usage");
  const [filters] = useFilters();
  const yesterday = shiftDay(dayOf(useNow()), -1);
  const { from = shiftDay(yesterday, 1 - USUAL_DAYS), to = yesterday } = filters;
  const by = workload === "jobs" ? (BY_JOBS.find((one) => one === filters.by) ?? "user") : "namespace";
  const query = useRead("getUsage", { deploymentId: id, by, from, to });

  return (
    <div className="space-y-5">
      <FilterBar>
        <DayRangeFields {...{ from, to }} error={query.error} />
        {workload === "jobs" && (
          <FilterSelect
            name="by"
            label={t("by")}
            value={by}
            options={BY_JOBS.map((one) => [one, t(`groupings.${one}`)])}
          />
        )}
      </FilterBar>
      <DataAge kinds={["bills"]} accountId={account.id} />
      <Fetched query={query}>
        {(all) =>
          all.length === 0 ? (
            <Empty framed icon={Receipt} title={t("empty")} text={t("emptyHelp")} />
          ) : (
            Object.entries(groupBy(all, ({ currency }) => currency)).map(([currency, rows]) => (
              <UsageReport key={currency} {...{ rows, by }} sandbox={account.sandbox} />
            ))
          )
        }
      </Fetched>
      <p className="text-xs text-dim">
        {t(by === "namespace" ? "namespaceMethod" : "jobMethod")} {workload === "pools" && t("acrossPools")}
      </p>
    </div>
  );
}
