import { range } from "es-toolkit";
import { beforeAll, expect, test } from "vitest";
import * as api from "@/lib/entry/api/operations";
import { everyPage } from "@/lib/platform/every-page";
import { problemOf, useSlipwayWithFakeEngine } from "../support/slipway";

const slipway = useSlipwayWithFakeEngine();
let team, deploymentId;

beforeAll(async () => {
  team = await slipway.newTeam();
  for (const name of ["bravo", "echo", "alpha", "delta"]) await team.plan("shared-storage", name);
  ({ id: deploymentId } = await team.deploy("shared-storage", "charlie"));
  for (const number of range(2, 6))
    await team.succeed(await team.planEdit(deploymentId, { description: `Edit ${number}` }));
});

async function pages(operation, input) {
  const all = [];
  for await (const { data } of everyPage((cursor) => operation(team.ctx, { ...input, cursor, limit: 2 })))
    all.push(data);
  return all;
}

test.each([
  [{}, ["charlie delta", "alpha echo", "bravo"]],
  [{ sort: "name" }, ["alpha bravo", "charlie delta", "echo"]],
  [{ sort: "name", descending: true, search: "l" }, ["delta charlie", "alpha"]],
])("deployments are paged in the order of %j", async (input, expected) => {
  const names = (await pages(api.listDeployments, input)).map((page) =>
    page.map(({ name }) => name).join(" "),
  );
  expect(names).toEqual(expected);
});

test.each([{ cursor: "2" }, { cursor: crypto.randomUUID(), sort: "name" }, { cursor: "-1", sort: "name" }])(
  "the cursor in %j is of another order, and is refused",
  async (input) => {
    expect((await problemOf(api.listDeployments(team.ctx, input))).issues).toMatchObject([
      { path: "cursor" },
    ]);
  },
);

test.each(["listDeployments", "listRuns", "listRevisions", "listAlerts", "listDeliveries", "listInbox"])(
  "%s refuses a cursor whose row is gone, instead of ending the list",
  async (name) => {
    const { issues } = await problemOf(api[name](team.ctx, { deploymentId, cursor: crypto.randomUUID() }));
    expect(issues).toEqual([{ path: "cursor", code: "staleCursor" }]);
  },
);

test.each(["listRuns", "listRevisions"])("%s is paged, newest first", async (name) => {
  const numbers = (await pages(api[name], { deploymentId })).map((page) => page.map(({ number }) => number));
  expect(numbers).toEqual([[5, 4], [3, 2], [1]]);
});

test("a revision is compared with the one that it follows, also if that is on another page", async () => {
  const [[, fourth]] = await pages(api.listRevisions, { deploymentId });
  expect(fourth).toMatchObject({
    state: "applied",
    follows: 3,
    changes: [{ path: "description", before: "Edit 3", after: "Edit 4" }],
  });
  expect(await team.deployment(deploymentId)).toMatchObject({
    currentRevision: { number: 5, state: "applied" },
    lastRun: { number: 5 },
  });
});
