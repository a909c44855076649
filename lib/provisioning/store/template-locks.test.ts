import { expect, test } from "vitest";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { withinLock } from "./template-locks";

test("a stored limit on a field that has since been removed blocks nothing", async () => {
  const blueprint = await loadBlueprint("elastigroup-gcp");
  const place = { accountId: "account", region: "us-central1" };
  const limits = [{ path: "disks.0.initializeParams.diskSizeGb", min: 10, max: 100 }];
  const lock = { ...place, template: "Lab", spec: blueprint.presets.batch, open: [], limits };
  expect(withinLock(blueprint, lock, { ...place, spec: {} })).toStrictEqual(blueprint.presets.batch);
});
