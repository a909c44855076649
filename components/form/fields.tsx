import { partition } from "es-toolkit";
import { get } from "es-toolkit/compat";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { joinPath } from "@/lib/platform/issues";
import { changeOf, type Field, isVisible } from "@/lib/spec/field";
import { liesIn } from "@/lib/spec/paths";
import { FieldView } from "./field-view";
import { type FieldsProps, useForm } from "./form-state";

function isWide({ control }: Field): boolean {
  if (control.kind === "choice") return Boolean(control.cards);
  if (control.kind === "text") return Boolean(control.multiline);
  return control.kind === "group" || control.kind === "list";
}

/** The controls for some fields of a spec, with the rare ones folded away. */
export function Fields({
  fields,
  values,
  scope,
  at = "",
  change = "update",
  onChange,
}: FieldsProps): ReactNode {
  const t = useTranslations("wizard");
  const { issues, running } = useForm();
  const visible = Object.entries(fields).filter(([, field]) => isVisible(field, scope));
  const [rare, common] = partition(visible, ([, field]) => Boolean(field.advanced));
  const [opened, setOpened] = useState(false);
  const open =
    opened || rare.some(([name]) => issues.some((issue) => liesIn(issue.path, joinPath(at, name))));

  const grid = (entries: [string, Field][]): ReactNode => (
    <div className="grid gap-4 @lg:grid-cols-2">
      {entries.map(([name, field]) => (
        <div key={name} className={isWide(field) ? "col-span-full min-w-0" : "min-w-0"}>
          <FieldView
            Fields={Fields}
            field={field}
            path={joinPath(at, name)}
            value={values[name] ?? (field.optional ? undefined : field.initial)}
            scope={scope}
            change={changeOf(field, scope, change, get(running, joinPath(at, name)))}
            onChange={(value) => onChange({ ...values, [name]: value })}
          />
        </div>
      ))}
    </div>
  );

  return (
    <div className="@container space-y-4">
      {common.length > 0 && grid(common)}
      {rare.length > 0 && (
        <details
          open={open}
          onToggle={(event) => setOpened(event.currentTarget.open)}
          className="border-t pt-3"
        >
          <summary className="font-medium text-dim">{t("advanced", { count: rare.length })}</summary>
          {open && <div className="pt-4">{grid(rare)}</div>}
        </details>
      )}
    </div>
  );
}
