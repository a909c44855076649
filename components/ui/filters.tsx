import { type ComponentProps, type PropsWithChildren, type ReactNode, useState } from "react";
import { issueAt } from "@/components/data/use-action";
import { setFilters, useSearchParam } from "@/components/data/use-search-param";
import { type Options, SelectField, TextField } from "./labelled";

export function FilterBar({ children }: PropsWithChildren): ReactNode {
  return (
    <div className="grid grid-cols-[repeat(auto-fill,minmax(9.5rem,1fr))] items-start gap-x-3 gap-y-1">
      {children}
    </div>
  );
}

/** Another filter gives another list, so it starts at its first page. */
function setFilter(name: string, value: string): void {
  setFilters("replaceState", { [name]: value, cursor: undefined });
}

interface Filter {
  /** The filter's name in the address. */
  name: string;
  label: string;
  /** What the page uses, where that is not simply what the address says. */
  value?: string;
}

/** `any` is the label of a first choice that filters nothing. */
export function FilterSelect({
  name,
  value,
  any,
  options,
  ...field
}: Filter & { options: Options<string>; any?: string; disabled?: boolean }): ReactNode {
  const [asked] = useSearchParam(name);
  return (
    <SelectField
      {...field}
      value={value ?? asked}
      options={any ? [["", any], ...options] : options}
      onChange={(picked) => setFilter(name, picked)}
    />
  );
}

/** The address lags behind typing, so a filter shows what was typed for as long as it has the focus. */
export function useFilterText(
  name: string,
  value?: string,
): { value: string; onChange(typed: string): void; onBlur(): void } {
  const [asked = ""] = useSearchParam(name);
  const [typing, setTyping] = useState<string>();
  return {
    value: typing ?? value ?? asked,
    onChange(typed) {
      setTyping(typed);
      setFilter(name, typed.trim());
    },
    onBlur: () => setTyping(undefined),
  };
}

export function FilterText({
  name,
  value,
  error,
  ...field
}: Filter & ComponentProps<typeof TextField> & { error: Error | null }): ReactNode {
  return <TextField {...field} issue={issueAt(error, name)} {...useFilterText(name, value)} />;
}
