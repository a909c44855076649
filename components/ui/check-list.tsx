import { xor } from "es-toolkit";
import type { ReactNode } from "react";
import type { Issue } from "@/lib/platform/issues";
import { CheckField, Labelled } from "./labelled";

export function CheckList<Value extends string>({
  label,
  help,
  issue,
  options,
  values,
  onChange,
}: {
  label: string;
  help?: string;
  issue?: Issue;
  options: readonly (readonly [value: Value, label: string])[];
  values: Value[];
  onChange(values: Value[]): void;
}): ReactNode {
  return (
    <Labelled {...{ label, help, issue }}>
      {({ "aria-invalid": _invalid, ...control }) => (
        <div role="group" className="grid max-h-72 gap-x-4 overflow-y-auto p-0.5 sm:grid-cols-2" {...control}>
          {options.map(([value, text]) => (
            <CheckField
              key={value}
              label={text}
              checked={values.includes(value)}
              onChange={() => onChange(xor(values, [value]))}
            />
          ))}
        </div>
      )}
    </Labelled>
  );
}
