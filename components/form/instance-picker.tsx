import { sortBy } from "es-toolkit";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useDebounced } from "@/components/data/use-debounced";
import { useRead } from "@/components/data/use-read";
import { Badge, SandboxBadge } from "@/components/ui/badge";
import { Spinner } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Skeleton } from "@/components/ui/empty";
import { Money } from "@/components/ui/figures";
import { TextField } from "@/components/ui/labelled";
import { Pager } from "@/components/ui/pager";
import { Table } from "@/components/ui/table";
import { equivalentsOf } from "@/lib/clouds/equivalents";
import type { Option } from "@/lib/clouds/types";
import { foldNumber, matchesSearch } from "@/lib/platform/typing";
import { type PickerProps, useForm } from "./form-state";
import { OptionsFailure } from "./options-failure";
import { Picker, PickerButton, useOptions } from "./picker";

const PAGE_SIZE = 8;
const MEASURES = ["cpu", "memory", "gpu"] as const;
const STOCK_TONES = { available: "good", low: "warn", soldOut: "bad" } as const;

function measure(option: Option, name: (typeof MEASURES)[number]): number {
  return Number(option.facts?.[name] ?? 0);
}

function InstanceTable({ query, value, onChange }: PickerProps): ReactNode {
  const t = useTranslations("instances");
  const { where } = useForm();
  const options = useOptions(query);
  const [filter, setFilter] = useState({ search: "", cpu: "", memory: "", gpu: "", page: 1 });
  const minimum = (name: (typeof MEASURES)[number]): number => Number(foldNumber(filter[name]));
  const matching = sortBy(
    (options.data ?? []).filter(
      (option) =>
        matchesSearch(filter.search, option.value, option.facts?.gpuModel) &&
        MEASURES.every((name) => measure(option, name) >= minimum(name)),
    ),
    [
      (option) => measure(option, "gpu"),
      (option) => measure(option, "cpu"),
      (option) => measure(option, "memory"),
      "value",
    ],
  );
  const rows = matching.slice((filter.page - 1) * PAGE_SIZE, filter.page * PAGE_SIZE);
  const spot = query?.params?.billing === "spot";
  const machines = useDebounced(
    rows.map((row) => ({ instanceType: row.value, zoneId: String(row.facts?.zoneId) })),
    150,
  );
  const quotes = useRead(
    "quoteInstanceTypes",
    where && {
      accountId: where.accountId,
      region: where.region,
      spot,
      machines,
    },
    { staleTime: 60_000 },
  );

  return (
    <>
      <div className="grid grid-cols-3 gap-3 sm:grid-cols-5">
        <div className="col-span-3 sm:col-span-2">
          <TextField
            label={t("search")}
            value={filter.search}
            onChange={(typed) => setFilter({ ...filter, search: typed, page: 1 })}
          />
        </div>
        {MEASURES.map((name) => (
          <TextField
            key={name}
            label={t(`least.${name}`)}
            inputMode="decimal"
            value={filter[name]}
            issue={Number.isNaN(minimum(name)) ? { path: name, code: "number" } : undefined}
            onChange={(typed) => setFilter({ ...filter, [name]: typed, page: 1 })}
          />
        ))}
      </div>
      <div className="-mx-5 border-y">
        <Table
          label={t("title")}
          columns={[t("type"), t("cpu"), t("memory"), t("gpu"), t("stock"), t(spot ? "spotPrice" : "price")]}
        >
          {rows.map((row) => {
            const quote = quotes.data?.[row.value];
            return (
              <tr key={row.value} className={row.value === value ? "bg-accent/5" : undefined}>
                <td>
                  <button
                    type="button"
                    className="link font-mono text-xs disabled:text-dim disabled:no-underline"
                    disabled={row.stock === "soldOut"}
                    onClick={() => onChange(row.value)}
                  >
                    {row.value}
                  </button>
                </td>
                <td>{measure(row, "cpu")}</td>
                <td>{t("gib", { size: measure(row, "memory") })}</td>
                <td>
                  {measure(row, "gpu") > 0 &&
                    t("gpus", { count: measure(row, "gpu"), model: String(row.facts?.gpuModel) })}
                </td>
                <td>
                  {row.stock && <Badge tone={STOCK_TONES[row.stock]}>{t(`stocks.${row.stock}`)}</Badge>}
                  {row.stock === "soldOut" &&
                    equivalentsOf(row.value, options.data ?? []).map((other) => (
                      <button
                        key={other}
                        type="button"
                        className="link block font-mono text-xs"
                        onClick={() => onChange(other)}
                      >
                        {t("instead", { type: other })}
                      </button>
                    ))}
                </td>
                <td>
                  {quote ? (
                    <Money {...quote} per="hour" />
                  ) : quotes.isLoading || !machines.some(({ instanceType }) => instanceType === row.value) ? (
                    <Spinner />
                  ) : (
                    t("noPrice")
                  )}
                </td>
              </tr>
            );
          })}
        </Table>
      </div>
      {options.isPending && <Skeleton />}
      <OptionsFailure options={options} />
      <div className="flex flex-wrap items-center justify-between gap-2 text-xs text-dim">
        <span className="flex items-center gap-2">
          {where?.sandbox && <SandboxBadge />}
          {t("matching", { count: matching.length })}
        </span>
        <Pager
          page={filter.page}
          pageCount={Math.ceil(matching.length / PAGE_SIZE)}
          onChange={(page) => setFilter({ ...filter, page })}
        />
      </div>
    </>
  );
}

export function InstancePicker(props: PickerProps): ReactNode {
  const { query, value, onChange, control } = props;
  const t = useTranslations("instances");
  const options = useOptions(query);
  const [open, setOpen] = useState(false);
  if (options.isError && !open) return <Picker {...props} />;
  const current = options.data?.find((option) => option.value === value);
  const size =
    current &&
    t("size", {
      cpu: measure(current, "cpu"),
      memory: measure(current, "memory"),
      gpu: measure(current, "gpu"),
    });
  return (
    <>
      <PickerButton
        main={value}
        detail={size}
        waiting={!query}
        busy={options.isLoading}
        aria-expanded={open}
        onClick={() => setOpen(true)}
        {...control}
      />
      {open && (
        <Dialog wide title={t("title")} onClose={() => setOpen(false)}>
          <InstanceTable
            {...props}
            onChange={(picked) => {
              onChange(picked);
              setOpen(false);
            }}
          />
        </Dialog>
      )}
    </>
  );
}
