import { without } from "es-toolkit";
import { useMessages, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useRead } from "@/components/data/use-read";
import type { Filters } from "@/components/data/use-search-param";
import { FilterSelect, FilterText } from "@/components/ui/filters";
import type { Options } from "@/components/ui/labelled";
import { SORTS } from "@/lib/provisioning/core/list-sorts";

export const FILTERS = [
  "status",
  "blueprintId",
  "accountId",
  "region",
  "ownerId",
  "expiry",
  "drift",
  "tag",
  "minCost",
  "maxCost",
  "costCurrency",
] as const;
type Filter = (typeof FILTERS)[number];

export function ListFilters({ filters, error }: { filters: Filters; error: Error | null }): ReactNode {
  const t = useTranslations("deployments");
  const { blueprints, deployment, deployments } = useMessages();
  const { data: facets } = useRead("listDeploymentFacets", null);
  const { usualCurrency = "", currencies = [] } = facets ?? {};
  const choices: [Filter, Options<string> | undefined][] = [
    ["status", Object.entries(deployment.statuses)],
    ["blueprintId", Object.entries(blueprints).map(([id, { title }]) => [id, title])],
    ["accountId", facets?.accountId],
    ["region", facets?.region],
    ["ownerId", facets?.ownerId],
    ["expiry", Object.entries(deployments.expiries)],
    ["drift", Object.entries(deployments.drifts)],
  ];
  return (
    <div className="grid grid-cols-2 gap-x-3 gap-y-1 panel p-3 sm:grid-cols-3 lg:grid-cols-6">
      {choices.map(([name, options = []]) => (
        <FilterSelect key={name} label={t(`filters.${name}`)} any={t("filters.any")} {...{ name, options }} />
      ))}
      <FilterText name="tag" label={t("filters.tag")} placeholder="project=genomics" error={error} />
      <FilterText name="minCost" label={t("filters.minCost")} error={error} />
      <FilterText name="maxCost" label={t("filters.maxCost")} error={error} />
      <FilterSelect
        name="costCurrency"
        label={t("filters.costCurrency")}
        any={usualCurrency || t("filters.ownCurrency")}
        options={without(currencies, usualCurrency).map((code) => [code, code])}
      />
      <FilterSelect
        name="sort"
        label={t("filters.sort")}
        any={t("sorts.newest")}
        options={SORTS.map((sort) => [sort, t(`sorts.${sort}`)])}
      />
      <FilterSelect
        name="order"
        label={t("filters.order")}
        disabled={!filters.sort}
        any={t("ascending")}
        options={[["desc", t("descending")]]}
      />
    </div>
  );
}
