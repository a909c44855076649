import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useFilters } from "@/components/data/use-search-param";
import { FilterSelect } from "@/components/ui/filters";

const RANGES = [1, 7, 30, 90];

export function useDays(): number {
  const [{ days }] = useFilters();
  return RANGES.find((range) => String(range) === days) ?? 7;
}

export function DaysFilter(): ReactNode {
  const t = useTranslations("charts");
  return (
    <FilterSelect
      name="days"
      label={t("range")}
      value={String(useDays())}
      options={RANGES.map((days) => [String(days), t("lastDays", { days })])}
    />
  );
}
