import clsx from "clsx";
import { xor } from "es-toolkit";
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

/** Every field takes its value, and reports a new one, in the same way. */
interface FieldProps<Value> extends Pick<Props, "label" | "help" | "issue" | "optional"> {
  value?: Value;
  onChange(value: Value): void;
}

type TextProps = Omit<ComponentProps<"input">, "value" | "onChange"> &
  Partial<FieldProps<string>> & { label: string };

export function TextField({ label, help, issue, optional, onChange, ...input }: TextProps): ReactNode {
  return (
    <Labelled {...{ label, help, issue, optional }}>
      {(control) => (
        <input
          className="control"
          spellCheck={false}
          onChange={(event) => onChange?.(event.target.value)}
          {...control}
          {...input}
        />
      )}
    </Labelled>
  );
}

export function CodeField({
  value,
  rows,
  onChange,
  ...labelled
}: FieldProps<string> & { rows: number }): ReactNode {
  return (
    <Labelled {...labelled}>
      {(control) => (
        <textarea
          spellCheck={false}
          className="control block py-2 font-mono text-xs"
          onChange={(event) => onChange(event.target.value)}
          {...{ value, rows, ...control }}
        />
      )}
    </Labelled>
  );
}

export type Options<Value> = readonly (readonly [value: Value, label: string])[];

interface SelectProps<Value> extends Omit<FieldProps<Value>, "value"> {
  value: string | undefined;
  options: Options<Value>;
  disabled?: boolean;
}

export function SelectField<Value extends string>({
  value,
  options,
  disabled,
  onChange,
  ...labelled
}: SelectProps<Value>): ReactNode {
  return (
    <Labelled {...labelled}>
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

export function CheckField({ value, onChange, ...labelled }: FieldProps<boolean>): ReactNode {
  return (
    <Labelled inline {...labelled}>
      {(control) => (
        <input
          type="checkbox"
          className="size-4 accent-accent"
          checked={value}
          onChange={(event) => onChange(event.target.checked)}
          {...control}
        />
      )}
    </Labelled>
  );
}

export function CheckList<Value extends string>({
  value = [],
  options,
  onChange,
  ...labelled
}: FieldProps<Value[]> & { options: Options<Value> }): ReactNode {
  return (
    <Labelled {...labelled}>
      {({ "aria-invalid": _invalid, ...control }) => (
        <div role="group" className="grid max-h-72 gap-x-4 overflow-y-auto p-0.5 sm:grid-cols-2" {...control}>
          {options.map(([option, text]) => (
            <CheckField
              key={option}
              label={text}
              value={value.includes(option)}
              onChange={() => onChange(xor(value, [option]))}
            />
          ))}
        </div>
      )}
    </Labelled>
  );
}
