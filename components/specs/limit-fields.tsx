import { differenceBy } from "es-toolkit";
import { Trash2 } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useBlueprint } from "@/components/data/use-blueprint";
import { useFormWords } from "@/components/form/form-words";
import { Button } from "@/components/ui/button";
import { SelectField, TextField } from "@/components/ui/labelled";
import type { InputOf } from "@/lib/entry/api/calls";
import { found } from "@/lib/platform/errors";
import { splitList } from "@/lib/platform/typing";
import { limitable } from "@/lib/provisioning/core/field-limits";

export interface TypedLimit {
  path: string;
  min?: string;
  max?: string;
  values?: string;
}

export function limitsOf(typed: TypedLimit[]): InputOf<"saveTemplate">["limits"] {
  return typed.map(({ path, min, max, values }) => ({
    path,
    min: min?.trim() || undefined,
    max: max?.trim() || undefined,
    values: values === undefined ? undefined : splitList(values),
  }));
}

export function LimitFields({
  proposal,
  limits,
  onChange,
}: {
  proposal: InputOf<"assess">;
  limits: TypedLimit[];
  onChange(limits: TypedLimit[]): void;
}): ReactNode {
  const t = useTranslations("templates");
  const words = useFormWords();
  const { data: blueprint } = useBlueprint(proposal.blueprintId);
  const candidates = blueprint ? limitable(blueprint.read(proposal.spec)) : [];
  const nameOf = (path: string): string =>
    path.includes(".") ? `${words.label(path)} (${path})` : words.label(path);

  function add(path: string): void {
    const { field, value } = found(candidates.find((one) => one.path === path));
    onChange([
      ...limits,
      field.control.kind === "number"
        ? { path, min: "", max: String(value) }
        : { path, values: [value].flat().join(", ") },
    ]);
  }

  return (
    <>
      {limits.map((limit, index) => (
        <fieldset
          key={limit.path}
          aria-label={nameOf(limit.path)}
          className="space-y-2 rounded-md border p-3"
        >
          <div className="flex items-center justify-between gap-2">
            <span className="wrap-anywhere">{nameOf(limit.path)}</span>
            <Button
              small
              variant="quiet"
              icon={Trash2}
              aria-label={t("removeNamed", { name: nameOf(limit.path) })}
              onClick={() => onChange(limits.toSpliced(index, 1))}
            />
          </div>
          <div className="grid auto-cols-fr grid-flow-col gap-3">
            {(limit.values === undefined ? (["min", "max"] as const) : (["values"] as const)).map((name) => (
              <TextField
                key={name}
                label={t(`bounds.${name}`)}
                value={limit[name]}
                onChange={(typed) => onChange(limits.with(index, { ...limit, [name]: typed }))}
              />
            ))}
          </div>
        </fieldset>
      ))}
      <SelectField
        label={t("addLimit")}
        help={t("addLimitHelp")}
        value=""
        options={[
          ["", ""],
          ...differenceBy(candidates, limits, ({ path }) => path).map(
            ({ path }) => [path, nameOf(path)] as const,
          ),
        ]}
        onChange={add}
      />
    </>
  );
}
