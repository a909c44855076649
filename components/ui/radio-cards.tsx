import { useId, type ReactNode } from "react";
import type { ControlProps } from "./labelled";

interface Props<T> {
  options: { value: T; label: string; help?: string }[];
  value: unknown;
  onChange(value: T): void;
  control: ControlProps;
}

export function RadioCards<T>({ options, value, onChange, control }: Props<T>): ReactNode {
  const name = useId();
  return (
    <div role="radiogroup" className="grid grid-cols-[repeat(auto-fit,minmax(10rem,1fr))] gap-2" {...control}>
      {options.map((option) => (
        <label
          key={String(option.value)}
          className="flex cursor-pointer gap-2 rounded-md border border-edge p-2.5 has-checked:border-accent has-checked:bg-accent/5 has-disabled:cursor-default has-disabled:text-dim"
        >
          <input
            type="radio"
            name={name}
            className="mt-1 self-start accent-accent"
            checked={option.value === value}
            onChange={() => onChange(option.value)}
          />
          <span>
            <span className="block font-medium">{option.label}</span>
            {option.help && <span className="block text-xs text-dim">{option.help}</span>}
          </span>
        </label>
      ))}
    </div>
  );
}
