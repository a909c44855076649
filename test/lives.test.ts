import { expect, test } from "vitest";
import { BLUEPRINT_IDS, loadBlueprint } from "@/lib/blueprints/registry";
import { accessTo, teamAccount } from "@/lib/identity/accounts/access";
import { collectAccount } from "@/lib/monitoring/collection/collect-account";
import { getFleet } from "@/lib/monitoring/spot/get-fleet";
import { forgetDeployment } from "@/lib/provisioning/deployments/forget-deployment";
import { exportDeployment } from "@/lib/provisioning/export/export-deployment";
import { LIVES } from "./support/lives";
import { previewWithPlainCli, unzipped } from "./support/plain-cli";
import { filesHolding } from "./support/planted";
import { expectRecordsCanBeRebuilt } from "./support/rebuilt-records";
import { actionsOf, causesOf, problemOf, useSlipway } from "./support/slipway";

const slipway = useSlipway();

test("every blueprint has a life to live", () => {
  expect(Object.keys(LIVES).sort()).toEqual(BLUEPRINT_IDS.toSorted());
});

const mainIdOf = (id, { resources }) => resources.find(({ name }) => name === LIVES[id].names[0]).id;

async function createAndEdit(id) {
  const { values, pick = {}, names, nodes, update } = LIVES[id];
  const [main] = names;
  const team = await slipway.newTeam();
  const picked = await Promise.all(
    Object.entries(pick).map(async ([name, list]) => [name, (await team.options(list))[0].value]),
  );

  const deployment = await team.deploy(id, "lab", { ...values, ...Object.fromEntries(picked) });
  expect(deployment.resources.map(({ name }) => name).sort()).toEqual(names.toSorted());
  expect(actionsOf(await team.planEdit(deployment.id))).toEqual({});
  await expectRecordsCanBeRebuilt(team.ctx, deployment.id);

  await collectAccount(team.ctx, deployment.account.id, { bills: false });
  const { wanted, running } = (await getFleet(team.ctx, { deploymentId: deployment.id })) ?? {};
  expect({ wanted, running }).toEqual({ wanted: nodes, running: nodes });

  const updating = await team.planEdit(deployment.id, update);
  expect(actionsOf(updating)).toEqual({ [main]: "update" });
  expect(mainIdOf(id, await team.succeed(updating))).toBe(mainIdOf(id, deployment));
  const { plan } = await team.planRefreshed(deployment.id);
  expect(plan.steps.filter(({ action }) => action !== "same")).toEqual([]);
  return { team, created: deployment };
}

test.concurrent.each(BLUEPRINT_IDS)(
  "%s is created, edited, refreshed, replaced, exported, imported and destroyed",
  async (id) => {
    const { names, replace } = LIVES[id];
    const [main] = names;
    const { cloud } = await loadBlueprint(id);
    const { team, created } = await createAndEdit(id);
    let deployment = created;

    if (replace) {
      const replacing = await team.planEdit(deployment.id, replace);
      expect(causesOf(replacing, main)).toEqual(Object.keys(replace));
      const storage = deployment.resources.filter(({ name }) => /^(file-system|volume|address)/.test(name));
      const replaced = await team.succeed(replacing);
      expect(mainIdOf(id, replaced)).not.toBe(mainIdOf(id, deployment));
      expect(replaced.resources).toEqual(expect.arrayContaining(storage));
      deployment = replaced;
    }

    const files = unzipped((await exportDeployment(team.ctx, deployment.id)).zip);
    const access = accessTo(
      team.ctx.vault,
      await teamAccount(team.ctx.db, team.actor.teamId, deployment.account.id),
    );
    for (const secret of ["Planted-Secret-9", ...team.ctx.clouds.secretsOf(access)]) {
      expect(Object.values(files).join()).not.toContain(secret);
      expect(filesHolding(slipway.folder, secret)).toEqual([]);
    }
    const engineAccess = await team.ctx.clouds.engineAccess(access);
    // The stack and its provider count as resources too.
    expect(
      await previewWithPlainCli(files, engineAccess.env, { checkTypes: cloud === "volcengine" }).finally(
        engineAccess.close,
      ),
    ).toEqual({ same: names.length + 2 });

    // A second deployment of the same resources, made by forgetting the first and importing its main one.
    expect((await problemOf(team.planImport(id, "twin", mainIdOf(id, deployment)))).code).toBe(
      "alreadyManaged",
    );
    const before = await team.cloudResources(cloud);
    const forgotten = deployment;
    await forgetDeployment(team.ctx, { deploymentId: forgotten.id, typedName: "lab" });
    const importing = await team.planImport(id, "adopted", mainIdOf(id, forgotten));
    expect(new Set(Object.values(actionsOf(importing)))).toEqual(new Set(["import"]));
    const adopted = await team.succeed(importing);
    expect(mainIdOf(id, adopted)).toBe(mainIdOf(id, forgotten));

    expect(await team.cloudResources(cloud)).toEqual(before);

    // Only the first deployment owns the network around the main resource, so it is the one to destroy.
    await forgetDeployment(team.ctx, { deploymentId: adopted.id, typedName: "adopted" });
    await team.unforget(forgotten.id);
    await team.succeed(await team.planDestroy(forgotten.id));
    expect(await team.cloudResources(cloud)).toEqual([]);
  },
);
