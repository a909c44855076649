import { invalid } from "@/lib/platform/errors";
import { foldText } from "@/lib/platform/typing";

export function isSameName(typed: string, name: string): boolean {
  return foldText(typed).toLowerCase() === name;
}

export function requireTypedName(typed: string, name: string): void {
  if (!isSameName(typed, name)) throw invalid([{ path: "typedName", code: "typeName", params: { name } }]);
}
