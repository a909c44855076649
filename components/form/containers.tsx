import { ArrowUp, Plus, Trash2 } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ClipboardEvent, ComponentType, ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { IssueText } from "@/components/ui/labelled";
import { joinPath } from "@/lib/platform/issues";
import { type Json, listOrEmpty, objectOrEmpty } from "@/lib/platform/json";
import { splitList } from "@/lib/platform/typing";
import type { Field } from "@/lib/spec/field";
import { initialValues, scopeInside } from "@/lib/spec/read";
import { type BoundProps, useForm } from "./form-state";
import { useFormWords } from "./form-words";

export function GroupControl({
  Fields,
  field,
  fields,
  path,
  value,
  scope,
  change,
  onChange,
  control,
}: BoundProps & { fields: Record<string, Field> }): ReactNode {
  const t = useTranslations("wizard");
  const label = useFormWords().label(path);
  if (field.optional && value === undefined) {
    return (
      <Button
        small
        icon={Plus}
        aria-label={t("setUpNamed", { label })}
        onClick={() => onChange(initialValues(fields))}
      >
        {t("setUp")}
      </Button>
    );
  }
  const values = objectOrEmpty(value);
  return (
    <div
      role="group"
      aria-labelledby={control["aria-labelledby"]}
      className="space-y-3 rounded-md border p-3"
    >
      <Fields
        fields={fields}
        values={values}
        scope={scopeInside(fields, values, scope.spec)}
        at={path}
        change={change}
        onChange={onChange}
      />
      {field.optional && (
        <Button
          small
          icon={Trash2}
          aria-label={t("removeNamed", { label })}
          onClick={() => onChange(undefined)}
        >
          {t("remove")}
        </Button>
      )}
    </div>
  );
}

export function ListControl({
  Control,
  item,
  max = Infinity,
  ...props
}: BoundProps & { Control: ComponentType<BoundProps>; item: Field; max?: number }): ReactNode {
  const { field, path, value, onChange, control } = props;
  const t = useTranslations("wizard");
  const label = useFormWords().label(path);
  const common = useTranslations("common");
  const { issues } = useForm();
  const blank: Json = item.control.kind === "group" ? initialValues(item.control.fields) : "";
  const given = typeof value === "string" ? splitList(value) : listOrEmpty(value);
  const rows = given.length > 0 || field.optional ? given : [blank];
  // A file can ask for rows that it does not spell out.
  const missing = issues.find((one) => one.path === joinPath(path, rows.length));

  function pasteRows(event: ClipboardEvent, index: number): void {
    const pasted = splitList(event.clipboardData.getData("text"));
    if (item.control.kind !== "text" || !item.control.clean || pasted.length < 2) return;
    event.preventDefault();
    onChange(rows.toSpliced(index, rows[index] ? 0 : 1, ...pasted));
  }

  return (
    <div role="group" aria-labelledby={control["aria-labelledby"]} className="space-y-2">
      {rows.map((row, index) => {
        const rowPath = joinPath(path, index);
        const id = `${control.id}-${index}`;
        const issue = issues.find((one) => one.path === rowPath);
        const rowLabel = common("row", { label, number: index + 1 });
        return (
          <div key={index} className="flex items-start gap-1" onPaste={(event) => pasteRows(event, index)}>
            <div className="min-w-0 flex-1 space-y-1">
              <span id={`${id}-label`} hidden>
                {rowLabel}
              </span>
              <Control
                {...props}
                field={item}
                path={rowPath}
                value={row}
                onChange={(next) => onChange(rows.with(index, next ?? ""))}
                control={{
                  id,
                  "aria-labelledby": `${id}-label`,
                  "aria-describedby": `${id}-notes`,
                  "aria-invalid": issue && true,
                  "data-invalid": issue && true,
                }}
              />
              {issue && (
                <p id={`${id}-notes`} className={issue.warning ? "text-xs text-warn" : "text-xs text-bad"}>
                  <IssueText issue={issue} />
                </p>
              )}
            </div>
            {rows.length > 1 && (
              <Button
                small
                variant="quiet"
                icon={ArrowUp}
                className="mt-1"
                disabled={index === 0}
                aria-label={t("moveUp", { label: rowLabel })}
                onClick={() => onChange(rows.toSpliced(index, 1).toSpliced(index - 1, 0, row))}
              />
            )}
            <Button
              small
              variant="quiet"
              icon={Trash2}
              className="mt-1"
              aria-label={t("removeNamed", { label: rowLabel })}
              onClick={() => onChange(rows.toSpliced(index, 1))}
            />
          </div>
        );
      })}
      {missing && (
        <p className="text-xs text-bad">
          <IssueText issue={missing} />
        </p>
      )}
      <Button
        small
        icon={Plus}
        aria-label={t("addNamed", { label })}
        blocked={rows.length >= max ? t("listFull", { max }) : undefined}
        onClick={() => onChange([...rows, blank])}
      >
        {t("add")}
      </Button>
    </div>
  );
}
