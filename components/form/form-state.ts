import { type ComponentType, createContext, use } from "react";
import type { ControlProps } from "@/components/ui/labelled";
import { type Option } from "@/lib/clouds/types";
import type { Issue } from "@/lib/platform/issues";
import type { Json, JsonObject } from "@/lib/platform/json";
import type { CatalogQuery, Change, Field, Scope } from "@/lib/spec/field";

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

export interface FieldProps {
  /** Fields nest, so a group is handed what draws them. */
  Fields: ComponentType<FieldsProps>;
  field: Field;
  path: string;
  /** As typed. */
  value: Json | undefined;
  scope: Scope;
  /** What a change does to the field, or to the group around it. */
  change: Change;
  onChange(value: Json | undefined): void;
}

export interface BoundProps extends FieldProps {
  control: ControlProps;
}

export interface FieldsProps {
  fields: Record<string, Field>;
  values: JsonObject;
  scope: Scope;
  at?: string;
  change?: Change;
  onChange(values: JsonObject): void;
}

export interface PickerProps {
  /** Missing while a field that the list depends on is empty. */
  query: CatalogQuery | undefined;
  value: string;
  optional?: boolean;
  /** A value that the list lacks can be typed. */
  open?: boolean;
  /** Stands in for the list where the cloud has none. */
  known?: Option[];
  onChange(value: string): void;
  control: ControlProps;
}
