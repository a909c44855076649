import { mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { planFromFile } from "@/lib/entry/api/plan-from-file";
import { readSpecs } from "@/lib/entry/api/spec-files";
import { filesAt } from "@/lib/entry/client/files";
import { getEditable } from "@/lib/provisioning/deployments/get-deployment";
import { useSlipwayWithFakeEngine } from "../support/slipway";

const slipway = useSlipwayWithFakeEngine();

const FOLDER = {
  "main.tf": `
    provider "volcengine" { region = var.place }
    resource "volcengine_ecs_instance" "render" {
      instance_type        = var.type
      instance_charge_type = var.billing
      key_pair_name        = "lab-key"
      system_volume_type   = "ESSD_PL0"
    }`,
  "terraform.tfvars": 'type = "ecs.g3i.xlarge"',
  "dev.tfvars": 'type = "ecs.g3i.large"',
  "terraform.tfstate": "Planted",
};

test("a folder is planned once its questions are answered, and what it does not say then keeps its value", async () => {
  const folder = join(slipway.folder, "terraform");
  mkdirSync(folder);
  for (const [name, text] of Object.entries(FOLDER)) writeFileSync(join(folder, name), text);
  const files = await filesAt([folder]);
  expect(files.map(({ name }) => basename(name))).toEqual(["main.tf", "terraform.tfvars"]);

  const { ctx } = await slipway.newTeam();
  const [{ notes }] = await readSpecs(ctx, { files });
  expect(notes).toContain(
    "volcengine_ecs_instance.render.region: The file takes this from var.place. Which value is meant?",
  );
  const refusal = await planFromFile(ctx, { files }).catch(({ problem }) => problem.issues);
  expect(refusal.map(({ path, code }) => path || code)).toEqual(
    expect.arrayContaining(["region", "instanceChargeType", "systemVolumeSize", "needsPlan"]),
  );

  const answered = { files, region: "cn-beijing", values: { instanceChargeType: "PostPaid" } };
  const ours = {
    vpcSource: "new",
    vpcCidr: "10.0.0.0/16",
    subnetCidr: "10.0.0.0/24",
    systemVolumeSize: "60",
  };
  const { deploymentId: id } = await planFromFile(ctx, {
    ...answered,
    values: { ...answered.values, ...ours },
  });
  await planFromFile(ctx, { ...answered, files: await filesAt([folder, join(folder, "dev.tfvars")]) });
  expect((await getEditable(ctx, { id })).spec).toMatchObject({
    instanceType: "ecs.g3i.large",
    systemVolumeSize: 60,
  });

  await expect(
    planFromFile(ctx, { ...answered, values: { "tags.constructor.a": "b" } }),
  ).rejects.toMatchObject({
    problem: { issues: [{ code: "unknownField" }] },
  });
});
