import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { FilterText } from "@/components/ui/filters";
import type { DayRange } from "@/lib/platform/calendar";

/** The two days live in the address. */
export function DayRangeFields({ from, to, error }: DayRange & { error: Error | null }): ReactNode {
  const t = useTranslations("costs");
  return (
    <>
      <FilterText type="date" name="from" label={t("from")} value={from} error={error} />
      <FilterText type="date" name="to" label={t("to")} value={to} error={error} />
    </>
  );
}
