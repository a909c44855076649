import { difference, groupBy, isEqual, maxBy, range, uniq } from "es-toolkit";
import { encode } from "js-base64";
import { describe, expect, test } from "vitest";
import { BLUEPRINT_IDS } from "@/lib/blueprints/registry";
import { rootOf } from "@/lib/platform/issues";
import { leaves } from "@/lib/platform/json";
import { IN_PLACE, replaces } from "@/lib/spec/field";
import { editableFields, editField } from "./field-edits";
import { usePlugins } from "./plugin-team";

const SEEDS = 40;
const DENSITIES = [50, 75, 100];
/** Fields that make the same promise are edited together, since a run takes seconds and there are hundreds. */
const EDITS_PER_RUN = Number(process.env.EDITS_PER_RUN ?? 40);

const teamFor = await usePlugins();

async function start(team, seed) {
  const random = await team.random(seed, DENSITIES);
  return { random, spec: await team.randomSpec(random) };
}

/** A few random specs, by seed, with the fields to edit in each. `left` could be edited in none. */
async function shareOut(team) {
  let left = editableFields(team.blueprint);
  const offers = [];
  for (const seed of range(SEEDS)) {
    const { random, spec } = await start(team, seed);
    const keys = [];
    for (const key of spec ? left : []) if (await editField(team, random, key, spec)) keys.push(key);
    offers.push({ seed, keys });
  }
  const shares = [];
  for (;;) {
    const useful = offers.map(({ seed, keys }) => ({ seed, keys: keys.filter((key) => left.includes(key)) }));
    const best = maxBy(useful, ({ keys }) => keys.length);
    if (best.keys.length === 0) return { shares, left };
    shares.push(best);
    left = difference(left, best.keys);
  }
}

const rootsOf = ({ inputs }) => inputs.map(({ resource, path }) => `${resource} ${rootOf(path)}`);

/** Edits that make one promise and do not hide each other's effect. */
async function nextBatch(team, random, running, keys, wanted) {
  const batch = [];
  for (const key of keys) {
    const edit = await editField(team, random, key, batch.at(-1)?.spec ?? running, running);
    if (!edit || !wanted(edit.change) || (batch[0] && batch[0].change !== edit.change)) continue;
    if (edit.change === "fixed") return [edit];
    const clashes = replaces(edit.change)
      ? (other) => rootsOf(other).some((root) => rootsOf(edit).includes(root))
      : (other) => other.inputs.some(({ path }) => edit.inputs.some((input) => input.path === path));
    if (batch.some(clashes)) continue;
    batch.push(edit);
    if (batch.length >= EDITS_PER_RUN || ["restart", "term"].includes(edit.change)) break;
  }
  return batch;
}

function brokenReplacements(batch, { plan }) {
  const replaced = plan.steps.flatMap(({ name, action, changes }) =>
    changes
      .filter(({ causesReplacement }) => causesReplacement || action === "create")
      .map(({ path }) => `${name} ${rootOf(path)}`),
  );
  return batch
    .filter((edit) => !rootsOf(edit).some((root) => replaced.includes(root)))
    .map(({ key }) => `${key} replaces nothing`);
}

/** What an apply did to the objects that were there before it, as the vendor's reference words it. */
function effectsOf({ cloud, effectOf }, before, writes) {
  const ofCalls = writes.flatMap((write) => (effectOf?.(write) ? [[effectOf(write), write.action]] : []));
  if (ofCalls.length > 0) return ofCalls;
  return [...before.values()].flatMap(({ id, kind, body }) => {
    const old = Object.fromEntries(leaves(body));
    return leaves(cloud.objects.get(id)?.body)
      .filter(([path, value]) => (value || old[path]) && value !== old[path])
      .map(([path]) => [kind.forNewNodes?.test(path) ? "newNodes" : "update", path]);
  });
}

async function brokenUpdates(team, batch, run) {
  const { cloud } = team;
  const [{ change }] = batch;
  const [before, firstWrite] = [cloud.snapshot(), cloud.writes.length];
  const { id } = await team.succeed(run);
  const writes = cloud.writes.slice(firstWrite);
  const effects = effectsOf(team, before, writes);
  const pathsOf = (drifted) =>
    drifted.flatMap(({ name, missing, changes }) =>
      missing ? [name] : changes.map(({ path }) => `${name} ${path}`),
    );
  const unheard = pathsOf(await team.drift(id));

  // With the cloud as it was, an input that the provider reads back shows as drift. Any other must be in a request.
  const after = cloud.objects;
  cloud.objects = before;
  const readBack = pathsOf(await team.drift(id));
  cloud.objects = after;
  const sent = JSON.stringify(writes);
  const arrived = ({ resource, path, value }) =>
    readBack.includes(resource) ||
    readBack.includes(`${resource} ${path}`) ||
    (typeof value === "boolean" || value === undefined
      ? sent.replaceAll("_", "").toLowerCase().includes(path.split(".").at(-1).toLowerCase())
      : [String(value), encode(String(value))].some((text) =>
          sent.includes(JSON.stringify(text).slice(1, -1)),
        ));

  return [
    ...unheard.map((path) => `${path} differs in the cloud after the edit`),
    ...batch.filter(({ inputs }) => !inputs.some(arrived)).map(({ key }) => `${key} reached no request`),
    ...effects
      .filter(([effect]) => effect !== change)
      .map(([effect, at]) => `promised ${change}, but ${at} is ${effect}`),
    ...(effects.length === 0 && ["restart", "term"].includes(change)
      ? [`${batch[0].key} is no ${change}`]
      : []),
  ];
}

/** Deploys one random spec and edits these fields of it. Returns those that it edited, and the broken promises. */
async function editAll(id, { seed, keys }) {
  const team = await teamFor(id);
  const { random, spec } = await start(team, seed);
  const deployment = await team.succeed(await team.planSpec(spec));
  const [edited, broken] = [[], []];
  let running = spec;
  // A replacement is only planned, so those come first, while the spec is the one that they were chosen for.
  for (const wanted of [(change) => !IN_PLACE.includes(change), (change) => IN_PLACE.includes(change)]) {
    for (
      let batch;
      (batch = await nextBatch(team, random, running, difference(keys, edited), wanted)).length;
    ) {
      edited.push(...batch.map(({ key }) => key));
      if (batch[0].change === "fixed") continue;
      const run = await team.planSpec(batch.at(-1).spec, deployment.id);
      expect(run.plan, JSON.stringify(run.failure)).toBeTruthy();
      if (replaces(batch[0].change)) {
        broken.push(...brokenReplacements(batch, run));
        continue;
      }
      const causes = run.plan.steps.flatMap(({ changes }) => changes.filter((one) => one.causesReplacement));
      if (causes.length > 0) broken.push(...causes.map(({ path }) => `${path} replaces`));
      else {
        broken.push(...(await brokenUpdates(team, batch, run)));
        running = batch.at(-1).spec;
      }
    }
  }
  return { edited, broken };
}

describe.concurrent.each(BLUEPRINT_IDS)("%s", (id) => {
  test("an edit of any field does what the field promises", async () => {
    const scout = await teamFor(id);
    const { shares, left } = await shareOut(scout);
    console.log(id, shares.map(({ seed, keys }) => `${seed}:${keys.length}`).join(" "), "LEFT", left);
    if (process.env.SCOUT) return;
    const results = await Promise.all(
      shares.map((share) =>
        editAll(id, share).catch((error) => ({
          edited: share.keys,
          broken: [`seed ${share.seed}: ${error.message} ${JSON.stringify(error.actual ?? error.problem)}`],
        })),
      ),
    );
    expect.soft(uniq(results.flatMap(({ broken }) => broken)), "broken promises").toEqual([]);
    expect(
      difference(
        editableFields(scout.blueprint),
        results.flatMap(({ edited }) => edited),
      ),
      "never edited",
    ).toEqual([]);
  });
});
