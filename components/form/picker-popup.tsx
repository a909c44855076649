import type { UseQueryResult } from "@tanstack/react-query";
import { Command } from "cmdk";
import { Check } from "lucide-react";
import { useTranslations } from "next-intl";
import { Popover } from "radix-ui";
import { type ReactNode, useState } from "react";
import type { Option } from "@/lib/clouds/types";
import { foldText, matchesSearch } from "@/lib/platform/typing";
import type { PickerProps } from "./form-state";
import { OptionsFailure } from "./options-failure";

const MAX_SHOWN = 100;

interface Props extends PickerProps {
  options: UseQueryResult<Option[]>;
  trigger: ReactNode;
  onOpen(): void;
}

/** It opens at once, because it is first drawn when its trigger has been pressed. */
export function PickerPopup({
  options,
  known,
  value,
  optional,
  open,
  onChange,
  control,
  trigger,
  onOpen,
}: Props): ReactNode {
  const t = useTranslations("wizard");
  const [search, setSearch] = useState<string | undefined>("");
  const matching = (known ?? options.data ?? []).filter((option) =>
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
        if (opening) onOpen();
      }}
    >
      <Popover.Trigger asChild>{trigger}</Popover.Trigger>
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
                  {option.value === value && <Check aria-hidden className="size-3.5 shrink-0" />}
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
