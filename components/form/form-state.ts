import { createContext, use } from "react";
import type { Json, JsonObject } from "@/lib/json";
import type { Change, Field, Scope } from "@/lib/spec/field";
import type { Issue } from "@/lib/spec/issues";

export interface Where {
  accountId: string;
  region: string;
}

export interface FormState {
  /** The issues to show now. */
  issues: Issue[];
  /** Whose catalog the pickers offer. */
  where?: Where & { sandbox: boolean };
  /** The spec that runs now, when the form edits a live deployment. */
  running?: JsonObject;
}

export const FormContext = createContext<FormState>({ issues: [] });

export function useForm(): FormState {
  return use(FormContext);
}

export function isWithin(issue: Issue, path: string): boolean {
  return issue.path === path || issue.path.startsWith(`${path}.`);
}

export interface FieldProps {
  field: Field;
  path: string;
  /** As typed. */
  value: Json | undefined;
  scope: Scope;
  /** What a change does to the field, or to the group around it. */
  change: Change;
  onChange(value: Json | undefined): void;
}
