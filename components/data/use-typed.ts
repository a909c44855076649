import { type ChangeEvent, useState } from "react";
import type { Issue } from "@/lib/platform/issues";
import { issueAt } from "./use-action";

interface Typed<Values> {
  values: Values;
  set(changes: Partial<Values>): void;
  /** What ties a `TextField` to a value and to the server's word on it. */
  text(name: keyof Values & string): {
    value: string;
    issue: Issue | undefined;
    onChange(event: ChangeEvent<HTMLInputElement>): void;
  };
}

/** The values of a small form. */
export function useTyped<Values extends object>(
  initial: Values,
  { error }: { error: Error | null },
): Typed<Values> {
  const [values, setValues] = useState(initial);
  return {
    values,
    set: (changes) => setValues({ ...values, ...changes }),
    text: (name) => ({
      value: String(values[name]),
      issue: issueAt(error, name),
      onChange: (event) => setValues({ ...values, [name]: event.target.value }),
    }),
  };
}
