import { without } from "es-toolkit";
import { useMessages, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { issueAt } from "@/components/data/use-action";
import { useFilterInput } from "@/components/data/use-filter-input";
import { useRead } from "@/components/data/use-read";
import type { Filters } from "@/components/data/use-search-param";
import { SelectField, TextField } from "@/components/ui/labelled";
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

export function ListFilters({
  filters,
  onChange,
  error,
}: {
  filters: Filters;
  onChange(changes: Filters): void;
  error: Error | null;
}): ReactNode {
  const t = useTranslations("deployments");
  const { blueprints, deployment } = useMessages();
  const { data: facets } = useRead("listDeploymentFacets", null);
  const select = (name: (typeof FILTERS)[number], options: (readonly [string, string])[] = []): ReactNode => (
    <SelectField
      label={t(`filters.${name}`)}
      value={filters[name]}
      options={[["", t("filters.any")], ...options]}
      onChange={(value) => onChange({ [name]: value })}
    />
  );
  const input = useFilterInput();
  const text = (name: (typeof FILTERS)[number], placeholder?: string): ReactNode => (
    <TextField
      label={t(`filters.${name}`)}
      placeholder={placeholder}
      issue={issueAt(error, name)}
      {...input(name, filters[name], (typed) => onChange({ [name]: typed.trim() }))}
    />
  );
  return (
    <div className="grid grid-cols-2 gap-x-3 gap-y-1 panel p-3 sm:grid-cols-3 lg:grid-cols-6">
      {select("status", Object.entries(deployment.statuses))}
      {select(
        "blueprintId",
        Object.entries(blueprints).map(([id, { title }]) => [id, title]),
      )}
      {select("accountId", facets?.accountId)} {select("region", facets?.region)}{" "}
      {select("ownerId", facets?.ownerId)}
      {select(
        "expiry",
        (["day", "week", "set", "none"] as const).map((value) => [value, t(`expiries.${value}`)]),
      )}
      {select(
        "drift",
        (["yes", "no"] as const).map((value) => [value, t(`drifts.${value}`)]),
      )}
      {text("tag", "project=genomics")} {text("minCost")} {text("maxCost")}
      <SelectField
        label={t("filters.costCurrency")}
        value={filters.costCurrency === facets?.usualCurrency ? "" : filters.costCurrency}
        options={[
          ["", facets?.usualCurrency ?? t("filters.ownCurrency")],
          ...without(facets?.currencies ?? [], facets?.usualCurrency ?? "").map(
            (code) => [code, code] as const,
          ),
        ]}
        onChange={(costCurrency) => onChange({ costCurrency })}
      />
      <SelectField
        label={t("filters.sort")}
        value={filters.sort}
        options={[["", t("sorts.newest")], ...SORTS.map((sort) => [sort, t(`sorts.${sort}`)] as const)]}
        onChange={(sort) => onChange({ sort })}
      />
      <SelectField
        label={t("filters.order")}
        value={filters.order}
        disabled={!filters.sort}
        options={[
          ["", t("ascending")],
          ["desc", t("descending")],
        ]}
        onChange={(order) => onChange({ order })}
      />
    </div>
  );
}
