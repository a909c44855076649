"use client";

import { BellOff } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useRead } from "@/components/data/use-read";
import { useFilters } from "@/components/data/use-search-param";
import { SectionHeader } from "@/components/shell/section-header";
import { Empty } from "@/components/ui/empty";
import { Fetched } from "@/components/ui/fetched";
import { FilterBar, FilterSelect } from "@/components/ui/filters";
import { CursorPager } from "@/components/ui/pager";
import { AlertActions } from "./alert-actions";
import { AlertList } from "./alert-list";
import { LIVE } from "./freshness";

export function AlertsScreen(): ReactNode {
  const t = useTranslations("alerts");
  const [{ show = "open", cursor }] = useFilters();
  const query = useRead("listAlerts", { resolved: show === "resolved", cursor }, LIVE);
  return (
    <>
      <SectionHeader page="alerts" />
      <FilterBar>
        <FilterSelect
          name="show"
          label={t("show")}
          value={show}
          options={[
            ["open", t("open")],
            ["resolved", t("resolved")],
          ]}
        />
      </FilterBar>
      <Fetched query={query}>
        {({ data }) => (
          <div className="panel">
            {data.length > 0 ? (
              <AlertList alerts={data} more={(alert) => <AlertActions alert={alert} />} />
            ) : (
              <Empty icon={BellOff} title={t("none")} text={t("noneHelp")} />
            )}
          </div>
        )}
      </Fetched>
      <CursorPager nextCursor={query.data?.nextCursor} />
    </>
  );
}
