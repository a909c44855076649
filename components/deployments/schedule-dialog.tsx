import { xor } from "es-toolkit";
import { Plus, Trash2 } from "lucide-react";
import { useFormatter, useTranslations } from "next-intl";
import { type ReactNode, useId } from "react";
import { issueAt, useAction } from "@/components/data/use-action";
import { closeDialog } from "@/components/data/use-search-param";
import { useTyped } from "@/components/data/use-typed";
import { Button } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/dialog";
import { CheckField, TextField } from "@/components/ui/labelled";
import { sizeKey } from "@/lib/blueprints/size-key";
import { type WeeklyEntry } from "@/lib/provisioning/core/weekly";
import type { DeploymentProps } from "@/components/data/deployment-props";
import { useSizeLabel } from "./use-size-label";

interface TypedEntry extends Pick<WeeklyEntry, "days" | "time"> {
  sizes: Record<string, string | number>;
}

const WEEKDAYS = [1, 2, 3, 4, 5, 6, 7];

export function ScheduleDialog({
  deployment: { id, schedule, scalable: sizes },
}: DeploymentProps): ReactNode {
  const t = useTranslations();
  const format = useFormatter();
  const labelOf = useSizeLabel();
  const zones = useId();
  const action = useAction("saveSchedule", closeDialog);
  const fresh: TypedEntry = { days: WEEKDAYS.slice(0, 5), time: "08:00", sizes: {} };
  const {
    values: { timeZone, entries },
    set,
    field,
  } = useTyped<{ timeZone: string; entries: TypedEntry[] }>(
    schedule ?? { timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone, entries: [fresh] },
    action,
  );
  const given = (entry: TypedEntry): TypedEntry["sizes"] =>
    Object.fromEntries(
      sizes
        .map(sizeKey)
        .map((key) => [key, String(entry.sizes[key] ?? "").trim()])
        .filter(([, value]) => value),
    );
  return (
    <FormDialog
      shown={[
        "timeZone",
        ...entries.flatMap((_entry, index) =>
          ["time", ...sizes.map(({ path }) => path)].map((path) => `entries.${index}.${path}`),
        ),
      ]}
      wide
      title={t("lifecycle.schedule")}
      submit={t("lifecycle.save")}
      action={action}
      input={{
        deploymentId: id,
        timeZone,
        entries: entries.map((entry) => ({ ...entry, sizes: given(entry) })),
      }}
    >
      <TextField
        label={t("lifecycle.timeZone")}
        help={t("lifecycle.scheduleHelp")}
        list={zones}
        {...field("timeZone")}
      />
      <datalist id={zones}>
        {Intl.supportedValuesOf("timeZone").map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
      {entries.map((entry, index) => {
        const change = (changes: Partial<TypedEntry>): void =>
          set({ entries: entries.with(index, { ...entry, ...changes }) });
        return (
          <fieldset
            key={index}
            aria-label={t("lifecycle.entry", { number: index + 1 })}
            className="space-y-2 rounded-md border p-3"
          >
            <div className="flex flex-wrap items-center gap-x-4">
              {WEEKDAYS.map((day) => (
                // 1 January 2024 was a Monday.
                <CheckField
                  key={day}
                  label={format.dateTime(Date.UTC(2024, 0, day), { weekday: "short", timeZone: "UTC" })}
                  value={entry.days.includes(day)}
                  onChange={() => change({ days: xor(entry.days, [day]) })}
                />
              ))}
              <Button
                small
                variant="quiet"
                icon={Trash2}
                className="ml-auto"
                aria-label={t("wizard.removeNamed", { label: t("lifecycle.entry", { number: index + 1 }) })}
                onClick={() => set({ entries: entries.toSpliced(index, 1) })}
              />
            </div>
            <div className="grid grid-cols-[repeat(auto-fill,minmax(13rem,1fr))] items-start gap-3">
              <TextField
                type="time"
                issue={issueAt(action.error, `entries.${index}.time`)}
                label={t("lifecycle.time")}
                value={entry.time}
                onChange={(typed) => change({ time: typed })}
              />
              {sizes.map((size) => (
                <TextField
                  key={size.path}
                  issue={issueAt(action.error, `entries.${index}.${size.path}`)}
                  label={labelOf(size)}
                  inputMode="numeric"
                  placeholder={t("lifecycle.unchanged")}
                  value={String(entry.sizes[sizeKey(size)] ?? "")}
                  onChange={(typed) => change({ sizes: { ...entry.sizes, [sizeKey(size)]: typed } })}
                />
              ))}
            </div>
          </fieldset>
        );
      })}
      <Button small icon={Plus} onClick={() => set({ entries: [...entries, { ...fresh, time: "20:00" }] })}>
        {t("lifecycle.addEntry")}
      </Button>
    </FormDialog>
  );
}
