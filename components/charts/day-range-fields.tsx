import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { issueAt } from "@/components/data/use-action";
import { useFilterInput } from "@/components/data/use-filter-input";
import { useFilters } from "@/components/data/use-search-param";
import { TextField } from "@/components/ui/labelled";
import type { DayRange } from "@/lib/platform/calendar";

/** The two days live in the address. */
export function DayRangeFields({ from, to, error }: DayRange & { error: Error | null }): ReactNode {
  const t = useTranslations("costs");
  const [, setFilters] = useFilters();
  const input = useFilterInput();
  return (["from", "to"] as const).map((name) => (
    <TextField
      key={name}
      type="date"
      label={t(name)}
      issue={issueAt(error, name)}
      {...input(name, { from, to }[name], (day) => setFilters({ [name]: day }))}
    />
  ));
}
