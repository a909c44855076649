import { cloneDeep } from "es-toolkit";
import { get, set } from "es-toolkit/compat";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useFormWords } from "@/components/form/form-words";
import { CheckList, SelectField, TextField } from "@/components/ui/labelled";
import type { Json } from "@/lib/platform/json";
import { foldNumber } from "@/lib/platform/typing";
import { limitIssue } from "@/lib/provisioning/core/field-limits";
import type { TemplateLock } from "@/lib/provisioning/store/template-locks";
import type { Wizard } from "./use-wizard";
/** The single values that a locked template leaves open within bounds. */
export function LimitedFields({
  lock: { limits = [] },
  wizard: { values, issues, setValues },
}: {
  lock: TemplateLock;
  wizard: Wizard;
}): ReactNode {
  const t = useTranslations("templates");
  const words = useFormWords();
  return (
    <div className="grid gap-4 empty:hidden sm:grid-cols-2">
      {limits.map((limit) => {
        const { path, min, max } = limit;
        const value: Json | undefined = get(values, path);
        const change = (next: Json): void => setValues(set(cloneDeep(values), path, next));
        const issue =
          issues.find((one) => one.path === path) ??
          limitIssue(limit, limit.values ? value : foldNumber(String(value)));
        const field = { label: words.label(path), issue };
        const options = limit.values?.map((one) => [one, words.about("choices", path, one) ?? one] as const);
        if (options && Array.isArray(value))
          return (
            <CheckList key={path} {...field} options={options} value={value.map(String)} onChange={change} />
          );
        if (options)
          return (
            <SelectField key={path} {...field} options={options} value={String(value)} onChange={change} />
          );
        return (
          <TextField
            key={path}
            {...field}
            help={t("range", { min: String(min ?? "none"), max: String(max ?? "none") })}
            inputMode="decimal"
            value={String(value ?? "")}
            onChange={change}
          />
        );
      })}
    </div>
  );
}
