import { isValidCron } from "cron-validator";
import { get } from "es-toolkit/compat";
import * as z from "zod";
import { foldNumber, foldText } from "@/lib/platform/typing";
import { isCidr, isNetworkAddress, prefixLength, withHostMask } from "./cidr";
import { fieldOf, fieldsOf, register, type Source, type Traits } from "./field";
import { STORED_SECRET } from "./secrets";

/** A value must pass the test. The code is a key under `issues` in the messages. */
type Rule = [test: RegExp | ((value: string) => boolean), code: string];

interface TextOptions extends Traits {
  min?: number;
  max?: number;
  rules?: Rule[];
  placeholder?: string;
  /** The form offers these common values, and accepts others too. */
  suggestions?: string[];
}

interface NumberOptions extends Traits {
  min?: number;
  max?: number;
  unit?: string;
}

function passes([test]: Rule, value: string): boolean {
  return test instanceof RegExp ? test.test(value) : test(value);
}

function stringSchema({ min = 1, max = 256, rules = [] }: TextOptions): z.ZodString {
  return rules.reduce(
    (schema, rule) =>
      rule[0] instanceof RegExp ? schema.regex(rule[0], rule[1]) : schema.refine(rule[0], rule[1]),
    z.string().min(min).max(max),
  );
}

/** Takes prose, which is only trimmed. */
export function text(options: TextOptions = {}): z.ZodString {
  return register(stringSchema(options), { kind: "text", placeholder: options.placeholder }, options);
}

/** Takes a script, or other text of several lines. */
export function script(options: TextOptions = {}): z.ZodString {
  return register(
    stringSchema({ max: 16_384, ...options }),
    { kind: "text", multiline: true, placeholder: options.placeholder },
    options,
  );
}

/** Takes five cron fields, in UTC. */
export function cron(options: Traits = {}): z.ZodString {
  const schema = stringSchema({
    rules: [[(value) => isValidCron(value, { alias: true, allowSevenAsSunday: true }), "cron"]],
  });
  return register(
    schema,
    { kind: "text", placeholder: "0 8 * * 1-5", clean: (typed) => foldText(typed).replace(/\s+/g, " ") },
    options,
  );
}

/** Takes an id, a path or a similar word. Full-width characters are input-method slips, and are folded. */
export function token(options: TextOptions & { tidy?: (folded: string) => string } = {}): z.ZodString {
  const { placeholder, suggestions, rules = [], tidy = (folded) => folded } = options;
  const schema = stringSchema({ ...options, rules: [[/^\S*$/, "noSpaces"], ...rules] });
  return register(
    schema,
    { kind: "text", placeholder, suggestions, clean: (typed) => tidy(foldText(typed)) },
    options,
  );
}

export function url(options: TextOptions = {}): z.ZodString {
  const isWebAddress = (value: string): boolean => z.url({ protocol: /^https?$/ }).safeParse(value).success;
  return token({ max: 2048, placeholder: "https://", rules: [[isWebAddress, "url"]], ...options });
}

export function ipv4(options: TextOptions = {}): z.ZodString {
  return token({
    placeholder: "10.0.0.10",
    rules: [[(value) => z.ipv4().safeParse(value).success, "ipv4"]],
    ...options,
  });
}

export function cidr(options: TextOptions & { prefix?: [number, number] } = {}): z.ZodString {
  const [shortest, longest] = options.prefix ?? [0, 32];
  const fits = (value: string): boolean => prefixLength(value) >= shortest && prefixLength(value) <= longest;
  const schema = z
    .string()
    .refine(isCidr, { error: "cidr", abort: true })
    .refine(isNetworkAddress, "cidrHostBits")
    .refine(fits, { error: "cidrPrefix", params: { shortest, longest } });
  const clean = (typed: string): string => withHostMask(foldText(typed).replace(/\s*\/\s*/, "/"));
  return register(
    schema,
    { kind: "text", placeholder: options.placeholder ?? "10.0.0.0/16", clean },
    options,
  );
}

/** Takes an amount of money, as a string so that no digit is lost. */
export function amount(options: Traits = {}): z.ZodString {
  const schema = z
    .string()
    .refine((value) => !value.includes(","), { error: "ambiguousNumber", abort: true })
    .regex(/^\d{1,6}(\.\d{1,3})?$/, "amount")
    .refine((value) => Number(value) > 0, "amount");
  return register(schema, { kind: "text", placeholder: "0.000", clean: foldNumber }, options);
}

/** A secret is never trimmed, saved in a draft or sent back to the browser. Do not use one inside a list. */
export function secret(options: TextOptions = {}): z.ZodString {
  const schema = (options.rules ?? []).reduce(
    (checked, rule) => checked.refine((value) => value === STORED_SECRET || passes(rule, value), rule[1]),
    stringSchema({ ...options, rules: [] }),
  );
  return register(schema.meta({ writeOnly: true }), { kind: "secret" }, options);
}

export function integer(options: NumberOptions = {}): z.ZodNumber {
  const schema = z
    .number()
    .int("wholeNumber")
    .min(options.min ?? 0)
    .max(options.max ?? 1_000_000);
  return register(schema, { kind: "number", unit: options.unit }, options);
}

export function decimal(options: NumberOptions = {}): z.ZodNumber {
  const schema = z
    .number()
    .min(options.min ?? 0)
    .max(options.max ?? 1e12);
  return register(schema, { kind: "number", unit: options.unit }, options);
}

export function toggle(options: Traits = {}): z.ZodBoolean {
  return register(z.boolean(), { kind: "toggle" }, options);
}

export function choice<const V extends readonly (string | number)[]>(
  values: V,
  options: Traits & { cards?: boolean; withdrawn?: V[number][] } = {},
): z.ZodLiteral<V[number]> {
  // A withdrawn value fails as a limit does, so a deployment that has it can keep it.
  const offered = values.filter((value) => !options.withdrawn?.includes(value));
  const schema = z
    .literal(values)
    .refine((value) => offered.includes(value), { error: "oneOf", params: { values: offered.join(", ") } })
    .meta({ enum: offered });
  return register(
    options.withdrawn ? schema : z.literal(values),
    { kind: "choice", values: offered, cards: options.cards },
    options,
  );
}

interface PickerOptions extends Traits {
  /** Instance types get a searchable table with stock and price. */
  table?: boolean;
  /** The list only helps, so a value that it lacks is accepted too. */
  open?: boolean;
}

export function picker(source: Source, options: PickerOptions = {}): z.ZodString {
  const { table, open } = options;
  return register(stringSchema({ max: 512 }), { kind: "picker", source, table, open }, options);
}

export function group<Shape extends z.ZodRawShape>(
  shape: Shape,
  options: Traits = {},
): z.ZodObject<Shape, z.core.$strict> {
  return register(z.strictObject(shape), { kind: "group", fields: fieldsOf(shape) }, options);
}

interface ListOptions extends Traits {
  min?: number;
  max?: number;
  /** No two rows may be equal, or, given a field's name, equal in that field. */
  distinct?: true | string;
}

export function list<Item extends z.ZodType>(item: Item, options: ListOptions = {}): z.ZodArray<Item> {
  const { min = 1, max = 100, distinct } = options;
  const schema = z
    .array(item)
    .min(min)
    .max(max)
    .superRefine((rows, context) => {
      if (!distinct) return;
      const keys = rows.map((row) => String(distinct === true ? row : get(row, distinct)));
      const value = keys.find((key, index) => keys.indexOf(key) !== index);
      if (value !== undefined) context.addIssue({ code: "custom", message: "duplicate", params: { value } });
    });
  const key = distinct === true ? undefined : distinct;
  return register(schema, { kind: "list", item: fieldOf(item), max, key }, options);
}
