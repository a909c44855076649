import { difference, partition, range, words } from "es-toolkit";
import { get } from "es-toolkit/compat";
import { encode } from "js-base64";
import { describe, expect, test } from "vitest";
import { BLUEPRINT_IDS, loadBlueprint } from "@/lib/blueprints/registry";
import { rootOf } from "@/lib/platform/issues";
import { leaves } from "@/lib/platform/json";
import { replaces } from "@/lib/spec/field";
import { rootsOf, writeScript } from "./edit-script";
import { usePlugins } from "./plugin-team";
import { NEVER_ALONE } from "./rare-specs";
import { editableFields } from "./spec-fields";

/** After this many scripts in a row with nothing new, the search for a spec that shows a field ends. */
const IDLE_SEEDS = 100;
const ROUNDS = 6;
/** These only say how the provider goes about a later change, so their own edit has nothing to send. */
const STEERS_PROVIDER =
  /^(updatePolicy|rollingPolicy|waitForCapacity|upgradePolicy.controlPlaneOnly|formatDisk|includeDataVolumes)/;
/** A deletion sends these only if they are on. */
const FOR_DELETION = /^(statefulDeallocation|cleanupCloudResources)/;
/** These truth values are sent whether set or not, so their names prove nothing. */
const ALWAYS_SENT = { forceDelete: (value = true) => `"force":"${value}"` };

/** It only joins two resources, so making it anew replaces neither. */
const LINK = /:Associate$/;

const teamFor = await usePlugins();

function brokenReplacements(batch, { plan }) {
  const replaced = plan.steps.flatMap(({ name, changes }) =>
    changes.filter(({ causesReplacement }) => causesReplacement).map(({ path }) => `${name} ${rootOf(path)}`),
  );
  const comesOrGoes = ({ resource }) =>
    plan.steps.some(({ name, action }) => name === resource && ["create", "delete"].includes(action));
  return batch
    .filter(
      (edit) => !edit.inputs.some(comesOrGoes) && !rootsOf(edit).some((root) => replaced.includes(root)),
    )
    .map(({ key }) => `${key} replaces nothing`);
}

function isForNewNodes({ forNewNodes, onNodes }, body, path) {
  return forNewNodes?.test(path) && !(onNodes && get(body, onNodes(path)) === get(body, path));
}

/** What an apply did to the objects that were there before it, as the vendor's reference words it. */
function effectsOf({ cloud, effectOf }, before, writes) {
  const ofCalls = writes.flatMap((write) => (effectOf?.(write) ? [[effectOf(write), write.action]] : []));
  if (ofCalls.length > 0) return ofCalls;
  return [...before.values()].flatMap(({ id, kind, body }) => {
    const old = Object.fromEntries(leaves(body));
    return leaves(cloud.objects.get(id)?.body)
      .filter(([path, value]) => (value || old[path]) && value !== old[path])
      .map(([path]) => [isForNewNodes(kind, cloud.objects.get(id).body, path) ? "newNodes" : "update", path]);
  });
}

/** A truth value is known by its name, whose first words the API may have as an object around it. */
function isAmong(writes, { path, value }) {
  const sent = JSON.stringify(writes);
  if (path in ALWAYS_SENT) return sent.includes(ALWAYS_SENT[path](value));
  if (typeof value !== "boolean" && value !== undefined)
    return [String(value), encode(String(value))].some((text) =>
      sent.includes(JSON.stringify(text).slice(1, -1)),
    );
  const name = words(path.split(".").at(-1)).slice(-2).join("");
  return sent.replaceAll("_", "").toLowerCase().includes(name.toLowerCase());
}

function pathsOf(drifted) {
  return drifted.flatMap(({ name, missing, changes }) =>
    missing ? [name] : changes.map(({ path }) => `${name} ${path}`),
  );
}

/** Applies a plan. `unsent` are the edits that neither a read of the cloud nor a request of this run shows. */
async function applyUpdates(team, batch, run) {
  const { cloud } = team;
  const [{ change }] = batch;
  const [before, firstWrite] = [cloud.snapshot(), cloud.writes.length];
  const { id } = await team.succeed(run);
  const writes = cloud.writes.slice(firstWrite);
  const effects = effectsOf(team, before, writes);
  const unheard = pathsOf(await team.drift(id));

  // With the cloud as it was, an input that the provider reads back shows as drift. Any other must be in a request.
  const after = cloud.objects;
  cloud.objects = before;
  const readBack = pathsOf(await team.drift(id));
  cloud.objects = after;
  const arrived = (input) =>
    [input.resource, `${input.resource} ${input.path}`].some((at) => readBack.includes(at)) ||
    isAmong(writes, input);

  return {
    unsent: batch.filter(({ inputs }) => !inputs.some(arrived)),
    broken: [
      ...unheard.map((path) => `${path} differs in the cloud after the edit`),
      ...effects
        .filter(([effect]) => effect !== change)
        .map(([effect, at]) => `promised ${change}, but ${at} is ${effect}`),
      ...(effects.length === 0 && ["restart", "term"].includes(change)
        ? [`${batch[0].key} is no ${change}`]
        : []),
    ],
  };
}

/** Setting what was unset proves nothing if the resource had that value anyway. */
async function withNewValues(team, id, batch) {
  const { resources } = JSON.parse(await team.ctx.state.read(id)).checkpoint.latest;
  const isHeld = ({ resource, path, value }) =>
    get(resources.find(({ urn }) => urn.endsWith(`::${resource}`))?.outputs, path) === value;
  return partition(batch, ({ inputs }) => !inputs.every(isHeld));
}

/** A script is written before its deployment exists, so it cannot know which versions the cloud will offer for it. */
function ifRefusedByAccount(error) {
  if (!error.problem?.issues?.every(({ code }) => code === "upgradeStep")) throw error;
}

/** Deploys a script's spec, makes its edits and destroys it. Returns the broken promises, and the fields to try again. */
async function play(team, { spec, batches, cleared }) {
  const { id } = await team.succeed(await team.planSpec(spec));
  const [broken, unsent, untried] = [[], [], []];
  for (const [index, all] of batches.entries()) {
    const [batch, idle] = await withNewValues(team, id, all);
    untried.push(...idle.map(({ key }) => key));
    if (batch.length === 0) continue;
    const run = await team.planSpec(all.at(-1).spec, id).catch(ifRefusedByAccount);
    if (!run) {
      untried.push(...batches.slice(index).flatMap((later) => later.map(({ key }) => key)));
      break;
    }
    expect(run.plan, JSON.stringify(run.failure)).toBeTruthy();
    const causes = run.plan.steps
      .filter(({ type }) => !LINK.test(type))
      .flatMap(({ changes }) => changes.filter((one) => one.causesReplacement));
    if (replaces(batch[0].change)) broken.push(...brokenReplacements(batch, run));
    else {
      expect(causes, "what replaces").toEqual([]);
      const outcome = await applyUpdates(team, batch, run);
      broken.push(...outcome.broken);
      unsent.push(...outcome.unsent);
    }
  }

  const clearing = await team
    .planSpec(await cleared(unsent.map(({ key }) => key)), id)
    .catch(ifRefusedByAccount);
  if (clearing && clearing.status !== "succeeded") {
    await team.succeed(clearing);
    broken.push(...pathsOf(await team.drift(id)).map((path) => `${path} stays in the cloud when cleared`));
  }

  if ((await team.deployment(id)).spec.deletionProtection)
    await team.succeed(await team.planEdit(id, { deletionProtection: false }));
  // With their cluster, addons would go without a request of their own.
  if ((await team.deployment(id)).spec.laterAddons)
    await team.succeed(await team.planEdit(id, { laterAddons: undefined }));
  const firstWrite = team.cloud.writes.length;
  await team.destroy(id);
  // Some settings are only for the deletion.
  const deletions = team.cloud.writes.slice(firstWrite);
  // A later edit may have deleted the resource already.
  const isMet = (input) =>
    FOR_DELETION.test(input.path)
      ? !input.value || isAmong(team.cloud.writes, input)
      : isAmong(deletions, input);
  const lost = unsent.filter(({ key, inputs }) => !STEERS_PROVIDER.test(key) && !inputs.some(isMet));
  return { untried, broken: [...broken, ...lost.map(({ key }) => `${key} reached no request`)] };
}

/** Scripts are written one after another, and played together, because the providers mostly sleep. */
async function playRound(id, seeds, keys, { again }) {
  const plays = [];
  let left = keys;
  for (let idle = 0; left.length > 0 && idle < IDLE_SEEDS;) {
    const [team, seed] = [await teamFor(id), seeds.next().value];
    const script = await writeScript(team, seed, left, { onlySet: again });
    idle = script.left.length < left.length ? 0 : idle + 1;
    left = script.left;
    if (script.batches.length === 0) continue;
    const outcome = play(team, script).catch(({ message, problem }) => ({
      untried: [],
      broken: [JSON.stringify(problem) ?? message],
    }));
    plays.push(
      outcome.then(({ untried, broken }) => ({
        untried,
        broken: broken.map((one) => `seed ${seed}: ${one}`),
      })),
    );
  }
  const outcomes = await Promise.all(plays);
  return {
    broken: [...outcomes.flatMap(({ broken }) => broken), ...left.map((key) => `${key} was never edited`)],
    untried: outcomes.flatMap(({ untried }) => untried),
  };
}

describe.concurrent.each(BLUEPRINT_IDS)("%s", (id) => {
  test("an edit of any field does what the field promises", async () => {
    const [faults, seeds] = [[], range(10_000).values()];
    let keys = difference(editableFields(await loadBlueprint(id)), NEVER_ALONE[id] ?? []);
    for (let round = 0; round < ROUNDS && keys.length > 0; round++) {
      const { broken, untried } = await playRound(id, seeds, keys, { again: round > 0 });
      faults.push(...broken);
      keys = untried;
    }
    expect([...faults, ...keys.map((key) => `${key} was never given a new value`)]).toEqual([]);
  });
});
