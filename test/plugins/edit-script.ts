import { difference, uniqBy } from "es-toolkit";
import { rootOf } from "@/lib/platform/issues";
import { IN_PLACE, replaces } from "@/lib/spec/field";
import { Editor } from "./field-edits";
import { NEEDED_TO_EDIT } from "./rare-specs";

/** Fields that make the same promise are edited together, since a run takes seconds and there are hundreds. */
const EDITS_PER_RUN = Number(process.env.EDITS_PER_RUN ?? 40);

export const rootsOf = ({ inputs }) => inputs.map(({ resource, path }) => `${resource} ${rootOf(path)}`);

/** Edits that make one promise and do not hide each other's effect. */
async function nextBatch(editor, running, keys, wanted) {
  const batch = [];
  for (const key of keys) {
    const fits = (change) => wanted(change) && change === (batch[0]?.change ?? change);
    const edit = await editor.edit(key, batch.at(-1)?.spec ?? running, running, fits);
    if (!edit) continue;
    if (edit.change === "fixed") return [edit];
    // The engine gives no cause for a resource that is replaced along with another.
    const clashes = replaces(edit.change)
      ? (other) =>
          uniqBy([...other.inputs, ...edit.inputs], ({ resource }) => resource).length > 1 ||
          rootsOf(other).some((root) => rootsOf(edit).includes(root))
      : (other) => other.inputs.some(({ path }) => edit.inputs.some((input) => input.path === path));
    if (batch.some(clashes)) continue;
    batch.push(edit);
    if (batch.length >= EDITS_PER_RUN || ["restart", "term"].includes(edit.change)) break;
  }
  return batch;
}

/** A random spec that shows as many of the fields as go together. */
async function specShowing(team, random, editor, keys) {
  const needed = keys.map((key) => NEEDED_TO_EDIT[team.blueprintId]?.[key]?.(team.blueprint.presets));
  let spec = await team.randomSpec(random, Object.assign({}, ...needed));
  const countIn = (values) => keys.filter((key) => editor.shown(values, key).length > 0).length;
  for (const key of keys) {
    const revealed = editor.shown(spec, key).length === 0 && (await editor.reveal(spec, key));
    if (revealed && countIn(revealed) > countIn(spec)) spec = revealed;
  }
  return spec;
}

/** A spec to deploy, batches of edits to make to it in turn, and a last one that clears. They cover what they can. */
export async function writeScript(team, seed, keys, { onlySet }) {
  const random = await team.random(seed);
  const editor = new Editor(team, random, onlySet);
  const spec = await specShowing(team, random, editor, keys);
  const batches = [];
  // An edit can hide the fields after it, so those come first.
  let [running, left] = [spec, keys.toReversed()];
  // A replacement is only planned, so those come first, while the spec is the one that they were chosen for.
  for (const wanted of [(change) => !IN_PLACE.includes(change), (change) => IN_PLACE.includes(change)]) {
    for (let batch; (batch = await nextBatch(editor, running, left, wanted)).length > 0;) {
      left = difference(
        left,
        batch.map(({ key }) => key),
      );
      // The wizard refuses it, so it never reaches a provider.
      if (batch[0].change !== "fixed") batches.push(batch);
      if (IN_PLACE.includes(batch[0].change)) running = batch.at(-1).spec;
    }
  }
  const cleared = (kept) => editor.cleared(running, kept, seed % 2 === 0);
  return { spec, batches, cleared, left: left.toReversed() };
}
