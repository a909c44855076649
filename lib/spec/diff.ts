import { union } from "es-toolkit";
import { type JsonObject, leaves } from "@/lib/platform/json";

export type SpecChange = {
  path: string;
  before?: string | number | boolean;
  after?: string | number | boolean;
};

export function diffSpecs(before: JsonObject, after: JsonObject): SpecChange[] {
  const olds = new Map(leaves(before));
  const news = new Map(leaves(after));
  return union([...olds.keys()], [...news.keys()])
    .sort()
    .map((path) => ({ path, before: olds.get(path), after: news.get(path) }))
    .filter((change) => change.before !== change.after);
}
