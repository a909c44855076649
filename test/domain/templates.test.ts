import { expect, test } from "vitest";
import { getStartingPoint } from "@/lib/provisioning/deployments/starting-point";
import { listTemplates, removeTemplate, saveTemplate } from "@/lib/provisioning/templates/templates";
import { problemOf, useSlipwayWithFakeEngine } from "../support/slipway";

const slipway = useSlipwayWithFakeEngine();
const blueprintId = "ehpc-cluster-v2";
const values = {
  loginMethod: "password",
  password: "Planted-Secret-2",
  clusterName: "the-one",
  idleInterval: "１５",
};

test("a template keeps the values without secrets or names, for its own team alone", async () => {
  const [team, other] = [await slipway.newTeam(), await slipway.newTeam()];
  const request = { ...(await team.proposal(blueprintId, values)), name: "Standard lab" };
  const { templateId } = await saveTemplate(team.ctx, request);
  const { spec } = await getStartingPoint(team.as("viewer"), { blueprintId, template: templateId });
  expect(spec).toMatchObject({ loginMethod: "password", idleInterval: 15 });
  expect(JSON.stringify(spec)).not.toMatch(/Planted|the-one|stored secret/);

  expect((await problemOf(saveTemplate(team.ctx, { ...request, name: "standard LAB" }))).issues).toEqual([
    { path: "name", code: "nameTaken" },
  ]);
  expect(
    (await problemOf(saveTemplate(team.ctx, { ...request, spec: { ...request.spec, idleInterval: "soon" } })))
      .issues,
  ).toMatchObject([{ path: "idleInterval" }]);
  expect(await listTemplates(other.ctx)).toEqual([]);
  expect((await problemOf(getStartingPoint(other.ctx, { blueprintId, template: templateId }))).code).toBe(
    "notFound",
  );
  expect((await problemOf(removeTemplate(other.ctx, templateId))).code).toBe("notFound");
  expect((await problemOf(removeTemplate(team.as("viewer"), templateId))).code).toBe("forbidden");
  await removeTemplate(team.ctx, templateId);
  expect(await listTemplates(team.ctx)).toEqual([]);
});
