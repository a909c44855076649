import type { UseQueryResult } from "@tanstack/react-query";
import { Command } from "cmdk";
import { Check, ChevronsUpDown } from "lucide-react";
import { useTranslations } from "next-intl";
import { Popover } from "radix-ui";
import { type ComponentProps, type ReactNode, useState } from "react";
import { useRead } from "@/components/data/use-read";
import { Button, Spinner } from "@/components/ui/button";
import type { ControlProps } from "@/components/ui/labelled";
import { ProblemNotice } from "@/components/ui/notice";
import type { Option } from "@/lib/clouds/types";
import { foldText, matchesSearch } from "@/lib/platform/typing";
import type { CatalogQuery } from "@/lib/spec/field";
import { useForm } from "./form-state";

const MAX_SHOWN = 100;

export interface PickerProps {
  /** Missing while a field that the list depends on is empty. */
  query: CatalogQuery | undefined;
  value: string;
  optional?: boolean;
  /** A value that the list lacks can be typed. */
  open?: boolean;
  /** Stands in for the list where the cloud has none. */
  known?: Option[];
  onChange(value: string): void;
  control: ControlProps;
}

export function useOptions(query: CatalogQuery | undefined): UseQueryResult<Option[]> {
  const { where } = useForm();
  return useRead(
    "listOptions",
    where && query && { accountId: where.accountId, region: where.region, ...query },
    { staleTime: 15_000 },
  );
}

export function PickerButton({
  main,
  detail,
  waiting,
  busy,
  ...button
}: ComponentProps<"button"> & { main: string; detail?: string; waiting: boolean; busy: boolean }): ReactNode {
  const t = useTranslations("wizard");
  return (
    <button
      type="button"
      role="combobox"
      aria-haspopup="dialog"
      disabled={waiting}
      className="control flex items-center gap-2"
      {...button}
    >
      <span className={main ? "truncate" : "truncate text-dim"}>
        {main || t(waiting ? "fillInFirst" : "choose")}
      </span>
      <span className="min-w-0 flex-1 truncate text-xs text-dim">{detail}</span>
      {busy ? <Spinner /> : <ChevronsUpDown aria-hidden className="size-3.5 shrink-0 text-dim" />}
    </button>
  );
}

export function OptionsFailure({ options }: { options: UseQueryResult<Option[]> }): ReactNode {
  const t = useTranslations("common");
  if (!options.error) return null;
  return (
    <div className="space-y-2 p-1">
      <ProblemNotice error={options.error} />
      <Button small busy={options.isFetching} onClick={() => void options.refetch()}>
        {t("tryAgain")}
      </Button>
    </div>
  );
}

export function Picker({ query, known, value, optional, open, onChange, control }: PickerProps): ReactNode {
  const t = useTranslations("wizard");
  const options = useOptions(known ? undefined : query);
  const all = known ?? options.data ?? [];
  const [search, setSearch] = useState<string>();
  const current = all.find((option) => option.value === value);
  const matching = all.filter((option) =>
    matchesSearch(search ?? "", option.value, option.label, option.detail),
  );
  const typed = foldText(search ?? "");
  // A key that may not list something may still be allowed to use it.
  const offersTyped =
    (open || options.isError) && typed !== "" && !matching.some((option) => option.value === typed);

  function pick(picked: string): void {
    onChange(picked);
    setSearch(undefined);
  }

  return (
    <Popover.Root
      open={search !== undefined}
      onOpenChange={(opening) => {
        setSearch(opening ? "" : undefined);
        if (opening && !known && options.isStale) void options.refetch();
      }}
    >
      <Popover.Trigger asChild>
        <PickerButton
          main={current?.label || value}
          detail={current?.label ? value : current?.detail}
          waiting={!query}
          busy={options.isLoading}
          {...control}
        />
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          align="start"
          sideOffset={4}
          collisionPadding={8}
          aria-labelledby={control["aria-labelledby"]}
          className="z-40 w-(--radix-popover-trigger-width) min-w-72 panel p-1 shadow-lg"
        >
          <Command shouldFilter={false} label={t("search")}>
            <Command.Input
              className="control"
              placeholder={t(open ? "searchOrType" : "search")}
              value={search}
              onValueChange={setSearch}
            />
            <Command.List className="mt-1 max-h-64 overflow-y-auto">
              {matching.slice(0, MAX_SHOWN).map((option) => (
                <Command.Item
                  key={option.value}
                  value={option.value}
                  className="menu-item justify-between"
                  onSelect={() => pick(option.value)}
                >
                  <span className="min-w-0 wrap-anywhere">
                    {option.label || option.value}
                    <span className="block text-xs text-dim">
                      {[option.label && option.value, option.detail].filter(Boolean).join(" · ")}
                    </span>
                  </span>
                  {option === current && <Check aria-hidden className="size-3.5 shrink-0" />}
                </Command.Item>
              ))}
              {offersTyped && (
                <Command.Item className="menu-item wrap-anywhere" value={typed} onSelect={() => pick(typed)}>
                  {t("useTyped", { value: typed })}
                </Command.Item>
              )}
              {optional && value && (
                <Command.Item className="menu-item text-dim" onSelect={() => pick("")}>
                  {t("unset")}
                </Command.Item>
              )}
            </Command.List>
          </Command>
          {matching.length > MAX_SHOWN && (
            <p className="p-2 text-xs text-dim">{t("moreOptions", { count: matching.length - MAX_SHOWN })}</p>
          )}
          {options.isSuccess && matching.length === 0 && !offersTyped && (
            <p className="p-2 text-dim">{t(typed ? "noMatch" : "noOptions")}</p>
          )}
          <OptionsFailure options={options} />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
