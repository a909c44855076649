import clsx from "clsx";
import { useMessages, useTranslations } from "next-intl";
import { type ComponentProps, type ReactNode, useId } from "react";
import { found } from "@/lib/platform/errors";
import type { Issue } from "@/lib/platform/issues";
import { isKeyOf } from "@/lib/platform/json";

/** What ties a control to its label, help and error. */
export interface ControlProps {
  id: string;
  "aria-labelledby": string;
  "aria-describedby": string;
  "aria-invalid"?: true;
  "data-invalid"?: true;
}

export function IssueText({ issue: { code, params } }: { issue: Issue }): ReactNode {
  const known = useMessages().issues;
  return useTranslations("issues")(isKeyOf(known, code) ? code : "malformed", params);
}

interface Props {
  label: string;
  help?: string;
  issue?: Issue;
  optional?: boolean;
  aside?: ReactNode;
  /** The control sits before its label, as a checkbox does. */
  inline?: boolean;
  children(control: ControlProps): ReactNode;
}

export function Labelled({ label, help, issue, optional, aside, inline, children }: Props): ReactNode {
  const t = useTranslations("common");
  const id = useId();
  const invalid = (issue && !issue.warning) || undefined;
  const control = children({
    id,
    "aria-labelledby": `${id}-label`,
    "aria-describedby": `${id}-notes`,
    "aria-invalid": invalid,
    "data-invalid": invalid,
  });
  return (
    <div className="min-w-0 space-y-1.5">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
        {inline && control}
        <label id={`${id}-label`} htmlFor={id} className="font-medium">
          {label}
        </label>
        {optional && !inline && <span className="text-xs text-dim">{t("optional")}</span>}
        {aside && <span className="ml-auto flex items-center gap-1.5">{aside}</span>}
      </div>
      {!inline && control}
      <div id={`${id}-notes`} aria-live="polite" className="space-y-1 text-xs">
        {issue && (
          <p className={clsx("wrap-anywhere", issue.warning ? "text-warn" : "text-bad")}>
            <IssueText issue={issue} />
          </p>
        )}
        {help && <p className="text-dim">{help}</p>}
      </div>
    </div>
  );
}

export function TextField({
  label,
  help,
  issue,
  optional,
  ...input
}: Omit<Props, "children"> & ComponentProps<"input">): ReactNode {
  return (
    <Labelled {...{ label, help, issue, optional }}>
      {(control) => <input className="control" spellCheck={false} {...control} {...input} />}
    </Labelled>
  );
}

export function SelectField<Value extends string>({
  label,
  help,
  issue,
  value,
  options,
  disabled,
  onChange,
}: Omit<Props, "children"> & {
  value: string | undefined;
  options: readonly (readonly [value: Value, label: string])[];
  disabled?: boolean;
  onChange(value: Value): void;
}): ReactNode {
  return (
    <Labelled {...{ label, help, issue }}>
      {(control) => (
        <select
          className="control"
          value={value ?? ""}
          disabled={disabled}
          onChange={(event) => onChange(found(options[event.target.selectedIndex])[0])}
          {...control}
        >
          {options.map(([option, text]) => (
            <option key={option} value={option}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Labelled>
  );
}

export function CheckField({
  label,
  help,
  checked,
  onChange,
}: {
  label: string;
  help?: string;
  checked: boolean;
  onChange(checked: boolean): void;
}): ReactNode {
  return (
    <Labelled inline label={label} help={help}>
      {(control) => (
        <input
          type="checkbox"
          className="size-4 accent-accent"
          checked={checked}
          onChange={(event) => onChange(event.target.checked)}
          {...control}
        />
      )}
    </Labelled>
  );
}
