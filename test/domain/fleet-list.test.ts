import { expect, test } from "vitest";
import { listDeployments } from "@/lib/provisioning/deployments/list-deployments";
import { changeDeployments } from "@/lib/provisioning/lifecycle/change-many";
import { setExpiry } from "@/lib/provisioning/lifecycle/lifetime";
import { useSlipwayWithFakeEngine } from "../support/slipway";

const slipway = useSlipwayWithFakeEngine();

test("deployments are filtered, sorted and changed together, each by its own rules", async () => {
  const team = await slipway.newTeam();
  const member = await team.join("member");
  const cluster = (name, computeCount) =>
    team.deploy("ehpc-cluster", name, { keyPairName: "lab-key", computeCount });
  const [small, large] = [await cluster("small", 1), await cluster("large", 9)];
  const group = await member.deploy("elastigroup-gcp", "group", {
    labels: [{ key: "project", value: "genomics" }],
  });
  await setExpiry(team.ctx, { deploymentId: small.id, days: 3 });
  const names = async (filters) => (await listDeployments(team.ctx, filters)).data.map(({ name }) => name);

  expect(await names({ sort: "name" })).toEqual(["group", "large", "small"]);
  expect(await names({ sort: "cost", descending: true, blueprintId: "ehpc-cluster" })).toEqual([
    "large",
    "small",
  ]);
  expect(await names({ minCost: Number(small.price.totals[0].monthly) + 1, region: "cn-hangzhou" })).toEqual([
    "large",
  ]);
  expect(await names({ tag: " Project＝Genomics ", sort: "tag" })).toEqual(["group"]);
  expect(await names({ tag: "project=other" })).toEqual([]);
  expect(await names({ expiry: "week" })).toEqual(["small"]);
  expect(await names({ ownerId: member.actor.userId, status: "ready", drift: "no" })).toEqual(["group"]);

  const deploymentIds = [small.id, large.id, group.id];
  const refusals = async ({ ctx }, action, ownerId?) =>
    (await changeDeployments(ctx, { deploymentIds, action, ownerId })).refused.map(
      ({ problem }) => problem.code,
    );
  expect(await refusals(team, "extend")).toEqual(["noExpiry", "noExpiry"]);
  expect(await names({ expiry: "week" })).toEqual([]);
  expect(await refusals(member, "protect")).toHaveLength(2);
  expect([(await team.deployment(large.id)).protected, (await team.deployment(group.id)).protected]).toEqual([
    false,
    true,
  ]);
  expect(await refusals(team, "transfer", member.actor.userId)).toEqual([]);
  expect(await names({ ownerId: member.actor.userId })).toHaveLength(3);
});
