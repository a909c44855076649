import type { Json } from "@/lib/platform/json";
import { isPlaceholder, onceKnown, pending, SECRET } from "@/lib/spec/placeholders";
import { type Functions, INSPECTING, PICKING, REARRANGING } from "./collection-functions";
import { SCALAR } from "./scalar-functions";
import { fail } from "./values";

/** Each table comes with the arguments that must be known before its functions can run. */
const TABLES: [Functions, (args: Json[]) => Json[]][] = [
  [PICKING, () => []],
  [REARRANGING, (args) => args.filter(isPlaceholder)],
  [{ ...INSPECTING, ...SCALAR, sensitive: () => SECRET }, (args) => args],
];

/** A function that is in no table gives a placeholder. */
export function callFunction(name: string, args: Json[]): Json {
  for (const [table, needed] of TABLES) {
    const work = Object.hasOwn(table, name) ? table[name] : undefined;
    if (work) return args.length < work.length ? fail() : onceKnown(needed(args), () => work(...args));
  }
  return pending(`${name}(…)`);
}
