import { sortBy } from "es-toolkit";
import type { Issue } from "@/lib/platform/issues";
import type { Option } from "./types";

const MAX_EQUIVALENTS = 3;

/** Lists types in stock that are no smaller than this one and have the same GPUs, closest first. */
export function equivalentsOf(instanceType: string, types: Option[]): string[] {
  const wanted = types.find(({ value }) => value === instanceType)?.facts;
  if (!wanted?.cpu) return [];
  const size =
    (name: string) =>
    ({ facts }: Option) =>
      Number(facts?.[name]);
  const fitting = types.filter(
    ({ value, stock, facts = {} }) =>
      value !== instanceType &&
      stock !== "soldOut" &&
      ["gpu", "gpuModel", "architecture"].every((name) => facts[name] === wanted[name]) &&
      ["cpu", "memory"].every((name) => Number(facts[name]) >= Number(wanted[name])),
  );
  return sortBy(fitting, [size("cpu"), size("memory")])
    .slice(0, MAX_EQUIVALENTS)
    .map(({ value }) => value);
}

export function soldOut(path: string, value: string, types: Option[]): Issue {
  const values = equivalentsOf(value, types).join(", ");
  return values
    ? { path, code: "soldOutWithOthers", params: { value, values } }
    : { path, code: "soldOut", params: { value } };
}
