import { get } from "es-toolkit/compat";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { RadioCards } from "@/components/ui/radio-cards";
import { STORED_SECRET } from "@/lib/spec/secrets";
import { GroupControl, ListControl } from "./containers";
import { type BoundProps, useForm } from "./form-state";
import { useFormWords } from "./form-words";
import { InstancePicker } from "./instance-picker";
import { Picker } from "./picker";

function Choice({
  field,
  path,
  value,
  onChange,
  control,
  values,
  cards,
}: BoundProps & { values: readonly (string | number)[]; cards?: boolean }): ReactNode {
  const t = useTranslations("wizard");
  const words = useFormWords();
  const options = values.map((one) => ({
    value: one,
    label: words.about("choices", path, one) ?? String(one),
    help: words.about("help", path, one),
  }));
  if (cards) return <RadioCards {...{ options, value, onChange, control }} />;
  // A deployment may still run a value that is no longer on offer.
  const withdrawn = typeof value === "string" || typeof value === "number" ? value || undefined : undefined;
  const chosen = values.find((one) => String(one) === String(value)) ?? withdrawn;
  return (
    <select
      className="control"
      value={chosen ?? ""}
      onChange={(event) => onChange(values.find((one) => String(one) === event.target.value))}
      {...control}
    >
      {(field.optional || chosen === undefined) && (
        <option value="">{t(field.optional ? "unset" : "choose")}</option>
      )}
      {chosen !== undefined && !values.includes(chosen) && <option disabled>{chosen}</option>}
      {options.map((option) => (
        <option key={option.value} value={option.value}>
          {option.label}
        </option>
      ))}
    </select>
  );
}

function Secret({ value, onChange, control }: BoundProps): ReactNode {
  const t = useTranslations("wizard");
  const stored = value === STORED_SECRET;
  return (
    <div className="flex gap-2">
      <input
        type="password"
        autoComplete="new-password"
        className="control"
        disabled={stored}
        placeholder={stored ? t("secretKept") : undefined}
        value={stored ? "" : String(value ?? "")}
        onChange={(event) => onChange(event.target.value)}
        {...control}
      />
      {stored && <Button onClick={() => onChange("")}>{t("changeSecret")}</Button>}
    </div>
  );
}

function Toggle({ field, path, value, onChange, control }: BoundProps): ReactNode {
  const { running } = useForm();
  const { optional, initial, onIfUnset = false } = field;
  // Ticking and unticking a setting that was never set must not count as a change.
  const wasUnset = optional && initial === undefined && get(running, path) === undefined;
  return (
    <input
      type="checkbox"
      className="size-4 accent-accent"
      checked={(value ?? onIfUnset) === true}
      onChange={({ target: { checked } }) =>
        onChange(wasUnset && checked === onIfUnset ? undefined : checked)
      }
      {...control}
    />
  );
}

export function Control(props: BoundProps): ReactNode {
  const { field, value, onChange, control } = props;
  const typed = {
    value: String(value ?? ""),
    spellCheck: false,
    autoComplete: "off",
    onChange: (event: { target: { value: string } }) => onChange(event.target.value),
    ...control,
  };
  const kind = field.control;
  switch (kind.kind) {
    case "text":
      return kind.multiline ? (
        <textarea
          rows={5}
          className="control block py-2 font-mono text-xs"
          placeholder={kind.placeholder}
          {...typed}
        />
      ) : (
        <>
          <input
            className="control"
            placeholder={kind.placeholder}
            list={kind.suggestions && `${control.id}-list`}
            {...typed}
          />
          {kind.suggestions && (
            <datalist id={`${control.id}-list`}>
              {kind.suggestions.map((one) => (
                <option key={one} value={one} />
              ))}
            </datalist>
          )}
        </>
      );
    case "number":
      return (
        <div className="flex items-center gap-2">
          <input inputMode="decimal" className="control" {...typed} />
          {kind.unit && <span className="text-dim">{kind.unit}</span>}
        </div>
      );
    case "secret":
      return <Secret {...props} />;
    case "toggle":
      return <Toggle {...props} />;
    case "choice":
      return <Choice {...props} values={kind.values} cards={kind.cards} />;
    case "picker": {
      const View = kind.table ? InstancePicker : Picker;
      return (
        <View
          query={kind.source(props.scope)}
          value={typed.value}
          optional={field.optional}
          open={kind.open}
          onChange={onChange}
          control={control}
        />
      );
    }
    case "group":
      return <GroupControl {...props} fields={kind.fields} />;
    case "list":
      return <ListControl {...props} Control={Control} item={kind.item} max={kind.max} />;
  }
}
