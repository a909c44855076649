import { loadBlueprint } from "@/lib/blueprints/registry";
import { CLOUD_PROFILES } from "@/lib/clouds/registry";
import { initialValues } from "@/lib/spec/read";
import { LIVES } from "./lives";

/** A preset as the wizard would complete it, in a Sandbox account of its own and without a database. */
export async function presetSpec(clouds, id, preset) {
  const blueprint = await loadBlueprint(id);
  const { cloud } = blueprint;
  const access = { cloud, sandbox: true, credentials: clouds.sandbox.issueCredentials(cloud) };
  const region = blueprint.regions?.[0] ?? CLOUD_PROFILES[cloud].defaultRegion({});
  const catalog = clouds.catalog(access, region);
  const { values, pick = {} } = LIVES[id];
  const typed = { ...initialValues(blueprint.fields), ...blueprint.presets[preset], ...values };
  for (const [name, list] of Object.entries(pick)) typed[name] = (await catalog.list({ list }))[0].value;
  const spec = { ...(await blueprint.suggest(blueprint.read(typed).values, catalog)), ...typed };
  return { spec, catalog, access, target: { id: "lab", name: "lab", region } };
}
