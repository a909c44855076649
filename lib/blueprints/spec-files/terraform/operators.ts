import { Decimal } from "decimal.js";
import { isEqual } from "es-toolkit";
import type { Json } from "@/lib/platform/json";
import { isPlaceholder, onceKnown, pending } from "@/lib/spec/placeholders";
import { fail, toBoolean, toNumber } from "./values";

/** Terraform's numbers are exact where binary fractions are not. */
function arithmetic(name: "plus" | "minus" | "times" | "div" | "mod"): (a: Json, b: Json) => Json {
  return (a, b) => {
    const result = new Decimal(toNumber(a))[name](toNumber(b));
    return result.isFinite() ? result.toNumber() : fail();
  };
}

/** Two collections that look alike are equal only if their types are, which JSON does not tell. */
function equality(wanted: boolean): (a: Json, b: Json) => Json {
  return (a, b) => (a && typeof a === "object" && isEqual(a, b) ? pending("… == …") : (a === b) === wanted);
}

const OPERATORS: Record<string, (a: Json, b: Json) => Json> = {
  add: arithmetic("plus"),
  subtract: arithmetic("minus"),
  multiply: arithmetic("times"),
  divide: arithmetic("div"),
  modulo: arithmetic("mod"),
  negate: (a) => 0 - toNumber(a),
  equal: equality(true),
  notEqual: equality(false),
  greaterThan: (a, b) => toNumber(a) > toNumber(b),
  greaterThanOrEqual: (a, b) => toNumber(a) >= toNumber(b),
  lessThan: (a, b) => toNumber(a) < toNumber(b),
  lessThanOrEqual: (a, b) => toNumber(a) <= toNumber(b),
  logicalNot: (a) => !toBoolean(a),
};

/** The operands are functions, because one side of `&&` or `||` can decide the result. */
export function operate(name: string, operands: (() => Json)[]): Json {
  if (name === "logicalAnd" || name === "logicalOr") {
    const decidingValue = name === "logicalOr";
    const values: Json[] = [];
    for (const operand of operands) {
      const value = operand();
      if (!isPlaceholder(value) && toBoolean(value) === decidingValue) return decidingValue;
      values.push(value);
    }
    return onceKnown(values, () => !decidingValue);
  }
  const [a = null, b = null] = operands.map((operand) => operand());
  const apply = (): Json => OPERATORS[name]?.(a, b) ?? pending(name);
  // A collection can be compared with null even if its elements are unknown.
  return typeof a === "object" && b === null ? apply() : onceKnown([a, b], apply);
}
