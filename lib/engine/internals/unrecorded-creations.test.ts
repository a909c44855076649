import { expect, test } from "vitest";
import { nameOf } from "./names";
import { State } from "./state";
import { unrecordedCreations } from "./unrecorded-creations";

const record = (name, id, type = "cloud:index:Thing") => ({
  urn: `urn:pulumi:stack::slipway::${type}::${name}`,
  id,
});
const declared = (name, inputs = {}) => ({ name, type: "cloud:index:Thing", inputs, options: {} });
const program = {
  resources: [declared("network"), declared("cluster", { networkId: { $ref: ["network", "id"] } })],
};
const started = [record("root", "", "pulumi:pulumi:Stack"), record("cloud", "p", "pulumi:providers:cloud")];
const network = record("network", "net-1");
const cluster = record("cluster", "c-1");

const create = (name) => ({ name, action: "create" });
const replace = (name, id, deleteFirst = false) => ({ name, id, action: "replace", deleteFirst });
const both = [create("network"), create("cluster")];

test.each([
  ["nothing before the provider is in the state", both, [], [], []],
  ["only what has its dependencies", both, started, [], ["network"]],
  ["the next one, once those are made", both, [...started, network], [], ["cluster"]],
  ["nothing that is recorded", both, [...started, network, cluster], [], []],
  ["nothing that is pending already", both, started, [{ resource: network, type: "creating" }], []],
  ["nothing that the plan did not make", [{ name: "network", action: "same" }], started, [], []],
  [
    "a replacement beside the old one",
    [replace("cluster", "c-1")],
    [...started, network, cluster],
    [],
    ["cluster"],
  ],
  ["no replacement that is recorded", [replace("cluster", "c-0")], [...started, network, cluster], [], []],
  [
    "no replacement while the old one must go first",
    [replace("cluster", "c-1", true)],
    [...started, network, cluster],
    [],
    [],
  ],
  [
    "a replacement once the old one has gone",
    [replace("cluster", "c-1", true)],
    [...started, network, { ...cluster, pendingReplacement: true }],
    [],
    ["cluster"],
  ],
  [
    "nothing that waits for a replacement",
    [replace("network", "net-1"), replace("cluster", "c-1")],
    [...started, network, cluster],
    [],
    ["network"],
  ],
])("a recovery searches for %s", (_case, steps, resources, pending, names) => {
  const state = new State({ version: 3, deployment: { resources, pending_operations: pending } });
  const creations = unrecordedCreations({ steps }, program, state, String);
  expect(creations.map(({ resource }) => nameOf(resource.urn).name)).toEqual(names);
});
