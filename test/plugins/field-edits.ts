import { cloneDeep, isEqual, union } from "es-toolkit";
import { get, set } from "es-toolkit/compat";
import { isError } from "@/lib/platform/issues";
import { isObject, leaves } from "@/lib/platform/json";
import { replaces } from "@/lib/spec/field";
import { conditionsOf, fieldsIn, keyOf } from "./spec-fields";

const TRIES = 8;
const CORRECTIONS = 8;
const TARGET = { id: "any", name: "lab", region: "any" };

const isWithin = (path, outer) => `${path}.`.startsWith(`${outer}.`);

/** The inputs that differ between two specs' programs, each with its new value. */
function changedInputs(blueprint, ...specs) {
  const [before, after] = specs.map((spec) =>
    Object.fromEntries(
      blueprint
        .program(spec, TARGET)
        .resources.flatMap(({ name, inputs }) =>
          leaves(inputs).map(([path, value]) => [`${name} ${path}`, value]),
        ),
    ),
  );
  return union(Object.keys(before), Object.keys(after))
    .filter((at) => before[at] !== after[at])
    .map((at) => ({ resource: at.split(" ")[0], path: at.slice(at.indexOf(" ") + 1), value: after[at] }));
}

/** Changes specs at random, as someone would who corrects whatever the wizard marks. */
export class Editor {
  constructor(
    private readonly team,
    private readonly random,
    /** It changes only what has a value, since what is unset may have any value in the cloud. */
    private readonly onlySet,
  ) {}

  private fieldsOf(spec) {
    return fieldsIn(this.team.blueprint.fields, spec);
  }

  shown(spec, key) {
    return this.fieldsOf(spec).filter((one) => one.shown && one.key === key);
  }

  private async reroll(spec, { path, field, scope, value }) {
    const emptied = field.optional && value !== undefined && this.random.oneOf([true, false]);
    set(spec, path, emptied ? undefined : await this.random.valueOf(field, scope));
  }

  /** The values that the wizard accepts, once the marked fields other than `kept` are corrected. */
  private async corrected(typed, kept, running?) {
    for (let round = 0; round < CORRECTIONS; round++) {
      const errors = (await this.team.issuesOf(typed, running)).filter(isError);
      if (errors.length === 0) return this.team.blueprint.read(typed).values;
      const fields = this.fieldsOf(typed).filter(({ shown }) => shown);
      for (const { path } of errors) {
        const marked = fields.findLast((one) => isWithin(path, one.path));
        // Now and then the cause is a field beside the marked one. A rule about a list may be met in another row.
        const beside = fields.filter(({ at }) => at && at === marked?.at);
        const otherRows = fields.filter((one) => one.key === keyOf(kept) && one.path !== kept);
        const chosen = isWithin(kept, path)
          ? this.random.oneOf(otherRows)
          : (round % 3 === 2 && this.random.oneOf(beside)) || marked;
        if (!chosen || isWithin(kept, chosen.path)) return undefined;
        await this.reroll(typed, chosen);
      }
    }
  }

  /** A spec like this one in which the wizard shows the field. */
  async reveal(spec, key) {
    const typed = cloneDeep(spec);
    for (let tries = 0; tries < TRIES * 4; tries++) {
      const fields = this.fieldsOf(typed);
      let next = fields.findLast((one) => isWithin(key, one.key));
      if (next.shown && next.key === key) return this.corrected(typed, next.path);
      while (next && !next.shown) {
        const path = this.random.oneOf(conditionsOf(next).filter((one) => one !== "imported"));
        next = fields.find((one) => one.path === path);
      }
      if (next) await this.reroll(typed, next);
    }
  }

  /** The spec without every value that the wizard lets go and that promises no more than an update, but for those in `kept`. */
  async cleared(running, kept, innerFirst) {
    const { blueprint } = this.team;
    const places = this.fieldsOf(running).filter(
      ({ key, shown, field }) => shown && field.optional && !kept.some((one) => isWithin(one, key)),
    );
    let spec = running;
    for (const { path } of innerFirst ? places.toReversed() : places) {
      const value = get(spec, path);
      if (value === undefined || (innerFirst && isObject(value))) continue;
      const typed = set(cloneDeep(spec), path, undefined);
      if ((await this.team.issuesOf(typed, running)).some(isError)) continue;
      const { values } = blueprint.read(typed);
      if (blueprint.edits(running, values).every(({ change }) => ["update", "newNodes"].includes(change)))
        spec = values;
    }
    return spec;
  }

  /** Text of a strict form, such as a password or a cron line, has few other values at hand. So one is made from it. */
  private async otherValue({ field, scope, value }, tries) {
    return typeof value === "string" && tries % 2 === 1 && ["text", "secret"].includes(field.control.kind)
      ? value.replace(/\d|$/, (digit) => String((Number(digit) + 1) % 10))
      : this.random.valueOf(field, scope);
  }

  /**
   * Gives one field of `spec` another value. `change` is what the wizard promises for it, or "fixed" where it refuses.
   * Nothing, if no value was found that the wizard accepts and whose promise is `wanted`.
   */
  async edit(key, spec, running, wanted) {
    const { blueprint } = this.team;
    const places = this.shown(spec, key).filter(({ value }) => !this.onlySet || value !== undefined);
    for (let tries = 0; places.length > 0 && tries < TRIES; tries++) {
      const place = this.random.oneOf(places);
      // A column whose values the rows must share out among them can only change by a swap.
      const twin = tries >= TRIES / 2 && places.find(({ value }) => !isEqual(value, place.value));
      const value = twin ? twin.value : await this.otherValue(place, tries);
      if (value === undefined || isEqual(value, place.value) || (!value && !place.value)) continue;
      const typed = set(cloneDeep(spec), place.path, value);
      if (twin) set(typed, twin.path, place.value);
      // A column of a list makes its own promise after that of the list.
      const promiseIn = (values) =>
        blueprint.edits(spec, values).findLast(({ path }) => isWithin(place.path, path));
      const { change: expected, refusal } = promiseIn(typed) ?? {};
      if (!wanted(expected)) return undefined;
      if (expected === "fixed") return { key, change: "fixed" };
      if (refusal) continue;

      const values = await this.corrected(typed, place.path, running);
      if (!values || isEqual(get(values, place.path), place.value)) continue;
      const [change, others] = [promiseIn(values)?.change, blueprint.edits(spec, values)];
      const hidesOther = ({ path, change: other }) => other !== change && !isWithin(place.path, path);
      const standsAlone = replaces(change) || change === "restart" || !others.some(hidesOther);
      const inputs = changedInputs(blueprint, spec, values);
      if (change !== expected || !standsAlone) continue;
      if (inputs.length > 0) return { key, change, spec: values, inputs };
    }
  }
}
