import { compact, isEqual, pick, pickBy } from "es-toolkit";
import { get, set } from "es-toolkit/compat";
import { readFailure } from "@/lib/engine/child/failure";
import { planSteps } from "@/lib/engine/child/plan";
import { nameOf } from "@/lib/engine/internals/names";
import { withCloudValues } from "@/lib/engine/internals/records";
import { State } from "@/lib/engine/internals/state";
import { UNKNOWN } from "@/lib/engine/internals/values";
import { TESTED_CLI } from "@/lib/engine/internals/versions";
import { PROJECT, resolveRefs } from "@/lib/engine/program";
import { connectProvider } from "./provider-client";

const ROOT = "pulumi:pulumi:Stack";

/** One plan or apply of a stack, which goes through its resources one at a time. */
class Update {
  /** In the form of the CLI's step events. */
  steps = [];
  changedAnything = false;
  outputs;

  constructor(
    private task,
    private hooks,
    private provider,
    public resources,
  ) {}

  private urnOf({ type, name }) {
    return `urn:pulumi:${this.task.stack}::${PROJECT}::${type}::${name}`;
  }

  private resolve(values) {
    return JSON.parse(
      JSON.stringify(
        resolveRefs(values, (name, property) => {
          const { id, outputs } = this.resources.findLast(({ urn }) => nameOf(urn).name === name);
          return id === UNKNOWN || property === "id" ? id : outputs[property];
        }),
      ),
    );
  }

  /** In a plan, nothing is done and `planned` stands for the outcome. */
  private async perform(operation, urn, work, planned?) {
    if (!this.task.binding) return planned;
    this.hooks.signal?.throwIfAborted();
    const resource = nameOf(urn);
    const report = (state) =>
      this.hooks.onEvent?.({ type: "step", resource, operation, state, at: new Date().toISOString() });
    report("started");
    this.changedAnything ||= operation === "update";
    const outcome = await work().catch((error) => {
      report("failed");
      throw Object.assign(error, { resource });
    });
    this.changedAnything = true;
    report("done");
    return outcome;
  }

  private async remove(old, op) {
    this.steps.push({ op, urn: old.urn, old });
    const isPrepared = this.task.prepared?.some(({ id }) => id === old.id);
    if (isPrepared && !(await this.hooks.prepare(old.id)))
      throw new Error(`${old.urn} is not ready to be deleted`);
    await this.perform("delete", old.urn, async () => {
      if (!this.task.parts?.includes(old.id) && (await this.provider.read(old)))
        await this.provider.delete(old);
    });
    this.resources = this.resources.filter((one) => one !== old);
  }

  /** Returns the resource that this one has replaced, if that is still to be deleted. */
  private async register(declaration) {
    const { ignoreChanges = [], replaceOnChanges = [], deleteBeforeReplace } = declaration.options;
    const urn = this.urnOf(declaration);
    const old = this.resources.find((one) => one.urn === urn);
    const declared = this.resolve(declaration.inputs);
    const kept = structuredClone(declared);
    for (const path of old ? ignoreChanges : [])
      if (get(kept, path) ?? get(old.inputs, path)) set(kept, path, get(old.inputs, path));
    const isKnown = !JSON.stringify(declared).includes(UNKNOWN);
    const checked = isKnown ? await this.provider.check(urn, kept, old?.inputs) : kept;
    const { diffs = [], keys = [] } = old ? await this.provider.diff(old, checked, ignoreChanges) : {};
    const causes = [...keys, ...diffs.filter((name) => replaceOnChanges.includes(name))];
    const op = !old ? "create" : causes.length > 0 ? "replace" : diffs.length > 0 ? "update" : "same";
    const inputs = op === "replace" ? { ...checked, ...declared } : checked;

    if (op === "replace" && deleteBeforeReplace) await this.remove(old, "delete-replaced");
    this.steps.push({ op, urn, old, new: { inputs }, diffs, keys: causes });
    const made =
      op === "same"
        ? old
        : op === "update"
          ? await this.perform(op, urn, () => this.provider.update(old, inputs), old)
          : await this.perform("create", urn, () => this.provider.create(urn, inputs), { id: UNKNOWN });
    const record = { urn, type: declaration.type, ...pick(made, ["id", "outputs"]), inputs };
    const stays = op === "replace" || !old;
    this.resources = stays
      ? [...this.resources, record]
      : this.resources.map((one) => (one === old ? record : one));
    return op === "replace" && !deleteBeforeReplace ? old : undefined;
  }

  async deploy(program) {
    const urns = program.resources.map((declaration) => this.urnOf(declaration));
    const replaced = [];
    for (const declaration of program.resources) replaced.push(await this.register(declaration));
    for (const old of this.resources.toReversed())
      if (replaced.includes(old)) await this.remove(old, "delete-replaced");
      else if (!urns.includes(old.urn)) await this.remove(old, "delete");
    this.outputs = this.resolve(program.outputs);
  }

  async destroy(keepTypes) {
    for (const old of this.resources.toReversed())
      if (!keepTypes.includes(old.type)) await this.remove(old, "delete");
    this.outputs = {};
  }
}

/**
 * An engine that calls the Sandbox's provider itself, without the CLI or a child process. It plans, applies and
 * destroys, for tests that need real resources but are not about the engine. It neither imports nor recovers.
 */
export function sandboxEngine(stateStore) {
  async function run(task, hooks) {
    const { stack, goal, binding, cloudOwned = [] } = task;
    if (!["deploy", "destroy"].includes(goal.kind))
      throw new Error(`This test needs the real engine to ${goal.kind}`);
    const store = stateStore();
    let state = State.fromCheckpoint(task.copyOf ?? (await store.read(stack)));
    if (binding && binding.stateDigest !== state.digest)
      return { outcome: "failed", failure: { reason: "stateChanged", message: "" } };
    const config = goal.program?.provider.inputs ?? state.root?.inputs ?? {};
    const provider = await connectProvider(hooks.env, config);

    async function save(resources, outputs = state.root?.outputs ?? {}) {
      const root = { urn: `urn:pulumi:${stack}::${PROJECT}::${ROOT}::${stack}`, inputs: config, outputs };
      state = new State({
        version: 3,
        deployment: JSON.parse(JSON.stringify({ resources: [root, ...resources] })),
      });
      if (!task.copyOf) await store.write(stack, state.toCheckpoint(stack));
    }
    const existing = () => state.resources.filter((one) => one !== state.root);
    const reread = async (old) => {
      const present = await provider.read(old);
      return present && withCloudValues(present, old, cloudOwned);
    };

    if (task.refresh && !binding) await save(compact(await Promise.all(existing().map(reread))));
    const before = state.summary;
    const update = new Update(task, hooks, provider, existing());
    const error = await (goal.program ? update.deploy(goal.program) : update.destroy(goal.keepTypes)).catch(
      (thrown) => thrown,
    );
    provider.close();
    if (binding) await save(update.resources, update.outputs);
    const cancelled = error && error === hooks.signal?.reason;
    return pickBy(
      {
        outcome: cancelled ? "cancelled" : error ? "failed" : "succeeded",
        failure: error && !cancelled && { ...readFailure(error.message), resource: error.resource },
        stack: state.summary,
        untouched: binding && !update.changedAnything && isEqual(before, state.summary),
        planned: !binding &&
          !error && {
            plan: { steps: planSteps(update.steps, before.resources), unrecorded: [] },
            binding: { stateDigest: state.digest },
          },
      },
      Boolean,
    );
  }

  return { cliVersion: TESTED_CLI.oldest, run, keepWarm() {}, async close() {}, async installPlugin() {} };
}
