import { useState } from "react";
import type { Issue } from "@/lib/platform/issues";
import { issueAt } from "./use-action";

export interface Typed<Values> {
  values: Values;
  set(changes: Partial<Values>): void;
  /** Gives the props that tie a field to one value, and to the issue that the server found with it. */
  field<Name extends keyof Values & string>(
    name: Name,
  ): { value: Values[Name]; issue: Issue | undefined; onChange(value: Values[Name]): void };
}

/** Holds the values of a small form. Those that nobody has touched follow `initial`. */
export function useTyped<Values extends object>(
  initial: Values,
  { error }: { error: Error | null },
): Typed<Values> {
  const [typed, setTyped] = useState<Partial<Values>>({});
  const values = { ...initial, ...typed };
  return {
    values,
    set: (changes) => setTyped({ ...typed, ...changes }),
    field: (name) => ({
      value: values[name],
      issue: issueAt(error, name),
      onChange: (value) => setTyped({ ...typed, [name]: value }),
    }),
  };
}
