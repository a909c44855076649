import { type ChangeEvent, useState } from "react";
import type { Issue } from "@/lib/platform/issues";
import { issueAt } from "./use-action";

export interface Typed<Values> {
  values: Values;
  set(changes: Partial<Values>): void;
  /** What ties a `TextField` to a value and to the server's word on it. */
  text(name: keyof Values & string): {
    value: string;
    issue: Issue | undefined;
    onChange(event: ChangeEvent<HTMLInputElement>): void;
  };
}

/** The values of a small form. Those that nobody has touched follow `initial`. */
export function useTyped<Values extends object>(
  initial: Values,
  { error }: { error: Error | null },
): Typed<Values> {
  const [typed, setTyped] = useState<Partial<Values>>({});
  const values = { ...initial, ...typed };
  return {
    values,
    set: (changes) => setTyped({ ...typed, ...changes }),
    text: (name) => ({
      value: String(values[name]),
      issue: issueAt(error, name),
      onChange: (event) => setTyped({ ...typed, [name]: event.target.value }),
    }),
  };
}
