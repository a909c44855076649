"use client";

import { BellOff } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useRead } from "@/components/data/use-read";
import { useFilters } from "@/components/data/use-search-param";
import { SectionHeader } from "@/components/shell/section-header";
import { Empty } from "@/components/ui/empty";
import { Fetched } from "@/components/ui/fetched";
import { SelectField } from "@/components/ui/labelled";
import { CursorPager } from "@/components/ui/pager";
import { FilterBar } from "@/components/ui/stat";
import { AlertList } from "./alert-list";
import { LIVE } from "./freshness";

export function AlertsScreen(): ReactNode {
  const t = useTranslations("alerts");
  const [{ show = "open", cursor }, setFilters] = useFilters();
  const query = useRead("listAlerts", { resolved: show === "resolved", cursor }, LIVE);
  return (
    <>
      <SectionHeader page="alerts" />
      <FilterBar>
        <SelectField
          label={t("show")}
          value={show}
          options={[
            ["open", t("open")],
            ["resolved", t("resolved")],
          ]}
          onChange={(show) => setFilters({ show, cursor: undefined })}
        />
      </FilterBar>
      <Fetched query={query}>
        {({ data, nextCursor }) => (
          <>
            <div className="panel">
              {data.length > 0 ? (
                <AlertList alerts={data} />
              ) : (
                <Empty icon={BellOff} title={t("none")} text={t("noneHelp")} />
              )}
            </div>
            <CursorPager nextCursor={nextCursor} />
          </>
        )}
      </Fetched>
    </>
  );
}
