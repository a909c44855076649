import type { UseQueryResult } from "@tanstack/react-query";
import { ChevronsUpDown } from "lucide-react";
import { useTranslations } from "next-intl";
import dynamic from "next/dynamic";
import { type ComponentProps, type ReactNode, useState } from "react";
import { useRead } from "@/components/data/use-read";
import { Spinner } from "@/components/ui/button";
import type { Option } from "@/lib/clouds/types";
import type { CatalogQuery } from "@/lib/spec/field";
import { type PickerProps, useForm } from "./form-state";

const PickerPopup = dynamic(async () => (await import("./picker-popup")).PickerPopup);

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

export function Picker(props: PickerProps): ReactNode {
  const { query, known, value, control } = props;
  const options = useOptions(known ? undefined : query);
  const [pressed, setPressed] = useState(false);
  const current = (known ?? options.data)?.find((option) => option.value === value);
  const button = {
    main: current?.label || value,
    detail: current?.label ? value : current?.detail,
    waiting: !query,
    busy: options.isLoading,
    ...control,
  };
  function onOpen(): void {
    setPressed(true);
    if (!known && options.isStale) void options.refetch();
  }
  return pressed ? (
    <PickerPopup {...props} {...{ options, onOpen }} trigger={<PickerButton {...button} />} />
  ) : (
    <PickerButton {...button} aria-expanded={false} onClick={onOpen} />
  );
}
