"use client";

import { BellOff } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useRead } from "@/components/data/use-read";
import { useFilters, usePage } from "@/components/data/use-search-param";
import { SectionHeader } from "@/components/shell/section-header";
import { Empty } from "@/components/ui/empty";
import { Fetched } from "@/components/ui/fetched";
import { SelectField } from "@/components/ui/labelled";
import { FilterBar } from "@/components/ui/stat";
import { Pager } from "@/components/ui/table";
import { AlertList } from "./alert-list";
import { LIVE } from "./freshness";

export function AlertsScreen(): ReactNode {
  const t = useTranslations("alerts");
  const [{ show = "open" }, setFilters] = useFilters();
  const [page, setPage] = usePage();
  const query = useRead("alerts", { resolved: show === "resolved", page }, LIVE);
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
          onChange={(show) => setFilters({ show, page: undefined })}
        />
      </FilterBar>
      <Fetched query={query}>
        {({ items, pageCount }) => (
          <>
            <div className="panel">
              {items.length > 0 ? (
                <AlertList alerts={items} />
              ) : (
                <Empty icon={BellOff} title={t("none")} text={t("noneHelp")} />
              )}
            </div>
            <Pager {...{ page, pageCount }} onChange={setPage} />
          </>
        )}
      </Fetched>
    </>
  );
}
