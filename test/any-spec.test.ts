import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { cloneDeep, isNull, mapValues, omitBy } from "es-toolkit";
import { unset } from "es-toolkit/compat";
import fc from "fast-check";
import { NextIntlClientProvider } from "next-intl";
import { createElement as h } from "react";
import { renderToString } from "react-dom/server";
import { afterAll, expect, test } from "vitest";
import { Fields } from "@/components/form/fields";
import { FormContext } from "@/components/form/form-state";
import { BLUEPRINT_IDS, loadBlueprint } from "@/lib/blueprints/registry";
import { readSpecs } from "@/lib/blueprints/spec-files/read-file";
import { writeSpecFile } from "@/lib/blueprints/spec-files/spec-file";
import { createClouds } from "@/lib/clouds/clouds";
import { CLOUD_PROFILES } from "@/lib/clouds/registry";
import { resolveRefs } from "@/lib/engine/program";
import { appMessages, formMessages } from "@/lib/identity/core/messages";
import { isError, isLeftOpen } from "@/lib/platform/issues";
import { checkAgainstAccount } from "@/lib/provisioning/deployments/account-checks";
import { Lifecycle } from "@/lib/sandbox/lifecycle";
import { sandboxCloud, startSandbox } from "@/lib/sandbox/sandbox";
import { isAlike } from "@/lib/sandbox/shape";
import { hiddenStickyFields } from "@/lib/spec/edits";
import { replaces } from "@/lib/spec/field";
import { reusable, shareable } from "@/lib/spec/reusable";
import { splitSecrets } from "@/lib/spec/secrets";
import { fromProvider } from "@/lib/spec/wire";
import { randomSpec, randomValues } from "./support/random-spec";

const SPECS_PER_BLUEPRINT = Number(process.env.SPECS_PER_BLUEPRINT ?? 12);

const folder = mkdtempSync(join(tmpdir(), "slipway-any-spec-"));
const sandbox = await startSandbox({ folder, signingKey: "any", pace: 0 });
const clouds = await createClouds(sandbox);
afterAll(() => {
  sandbox.close();
  rmSync(folder, { recursive: true });
});

const plain = (value) => JSON.parse(JSON.stringify(value));

function unfolded(field) {
  const { control } = field;
  return {
    ...field,
    advanced: false,
    control: {
      ...control,
      fields: control.fields && mapValues(control.fields, unfolded),
      item: control.item && unfolded(control.item),
    },
  };
}

/** Renders every field of the wizard, those under "Advanced" too. A missing message throws. */
function openWizard(blueprint, messages, spec) {
  const { values, issues } = blueprint.read(spec);
  const fields = mapValues(Object.assign({}, ...Object.values(blueprint.steps)), unfolded);
  const form = h(Fields, {
    fields,
    values: spec,
    scope: { spec: values, siblings: values },
    change: blueprint.change,
    onChange() {},
  });
  const onError = (error) => expect.unreachable(error.message);
  const withData = h(
    QueryClientProvider,
    { client: new QueryClient() },
    h(FormContext, { value: { issues, running: spec } }, form),
  );
  expect(
    renderToString(h(NextIntlClientProvider, { locale: "en", timeZone: "UTC", messages, onError }, withData)),
  ).toContain("<label");
  return issues.filter(isError);
}

async function create(cloud, { resources }) {
  const made = new Map();
  for (const { type, name, inputs } of resources) {
    const resolved = plain(resolveRefs(inputs, (other, property) => made.get(other)[property]));
    expect(cloud.check(type, resolved)).toEqual([]);
    const { id, state } = await cloud.create(type, resolved);
    made.set(name, { ...state, id, resourceType: type });
  }
  return made;
}

/** What an import does, without the engine: the spec that is read back must ask for no change. */
async function reimport(blueprint, cloud, catalog, made, target) {
  const ids = [...made.values()].map(({ id }) => id);
  const picked = (await catalog.list({ list: blueprint.adoption.list })).find(({ value }) =>
    ids.includes(value),
  );
  const records = await blueprint.adoption.resources(picked, catalog);
  const [main, ...others] = records.map(({ type, id }) => plain(cloud.read(type, id, {})));
  const { values, issues } = blueprint.read({
    ...fromProvider(blueprint.fields, main),
    ...(await blueprint.adoption.spec?.(main, others, catalog)),
    imported: true,
  });
  expect(issues.filter(isError)).toEqual([]);
  const { resources } = blueprint.program(values, { ...target, name: "another-name" });
  expect(resources.map(({ name, type }) => [name, type])).toEqual(
    records.map(({ name, type }) => [name, type]),
  );
  resources.forEach(({ type, inputs, options }, index) => {
    const resolved = plain(resolveRefs(inputs, (other) => records.find(({ name }) => name === other).id));
    expect(cloud.check(type, resolved)).toEqual([]);
    // The engine fills in the provider's default for an unset input that a read leaves empty.
    const read = omitBy([main, ...others][index], isNull);
    expect(
      cloud.diff(type, read, resolved).changed.filter((name) => !options.ignoreChanges?.includes(name)),
    ).toEqual([]);
  });
  return values;
}

/** Clearing a field is refused, or else changes no input that the cloud would keep. */
function expectNoIdleEdit(blueprint, { types }, running, target) {
  const before = blueprint.program(running, target).resources;
  for (const { path, field } of blueprint.read(running).filled.filter(({ field }) => field.optional)) {
    // Without an upgrade, the nodes rightly keep what the last one gave them.
    if (path.startsWith("upgradePolicy")) continue;
    const cleared = cloneDeep(running);
    unset(cleared, path);
    const { values, issues } = blueprint.read(cleared, running);
    if (issues.some(isError) || blueprint.edits(running, values).some(({ change }) => replaces(change)))
      continue;
    const switchedOff = hiddenStickyFields(blueprint.fields, values);
    const idle = blueprint.program(values, target).resources.flatMap(({ name, type, inputs }) => {
      expect(switchedOff.filter((input) => inputs[input] !== undefined)).toEqual([]);
      const { sticky = [], keeps = [], suppresses } = types[type];
      const olds = before.find((one) => one.name === name)?.inputs ?? {};
      return [...sticky, ...keeps, ...(suppresses?.(inputs) ?? [])].filter(
        (input) =>
          inputs[input] === undefined && !isAlike(olds[input], undefined) && !switchedOff.includes(input),
      );
    });
    expect(idle, `clearing ${path}, a ${field.control.kind}`).toEqual([]);
  }
}

test.each(BLUEPRINT_IDS)(
  "%s: any spec that the wizard accepts deploys, reopens, travels as a file and imports again",
  async (id) => {
    const blueprint = await loadBlueprint(id);
    const messages = { ...(await appMessages("en")), form: await formMessages("en", id) };
    const access = {
      cloud: blueprint.cloud,
      sandbox: true,
      credentials: sandbox.issueCredentials(blueprint.cloud),
    };
    const region = blueprint.regions?.[0] ?? CLOUD_PROFILES[blueprint.cloud].defaultRegion({});
    const pkg = sandboxCloud(blueprint.cloud).provider;
    const cloud = new Lifecycle(pkg, pkg.place({ region }, sandbox.tenant(access.credentials)), 0);
    const catalog = clouds.catalog(access, region);
    const target = { id: "any", name: "any", region };
    const issuesOf = async (spec) => {
      const reading = blueprint.read(spec);
      return reading.issues.some(isError)
        ? reading.issues
        : (await checkAgainstAccount(blueprint, reading, { catalog, owned: [] })).issues;
    };

    const property = fc.asyncProperty(
      fc.infiniteStream(fc.noBias(fc.nat())),
      fc.context(),
      async (numbers, context) => {
        const random = randomValues(catalog, (limit) => numbers.next().value % limit);
        const typed = await randomSpec(blueprint, random, issuesOf);
        fc.pre(typed !== undefined);
        const { values } = blueprint.read(typed);
        context.log(JSON.stringify(values));

        const program = blueprint.program(values, target);
        const made = await create(cloud, program);
        clouds.forget(access);
        for (const [name, { resourceType, id: madeId, ...state }] of made) {
          expect(
            await blueprint.resourceTypes[resourceType].find(state, clouds.catalog(access, region)),
            `a recovery finds ${name}`,
          ).toContain(madeId);
        }
        const imported = await reimport(blueprint, cloud, clouds.catalog(access, region), made, target);
        expectNoIdleEdit(blueprint, pkg, values, target);
        for (const { name, options } of program.resources.toReversed()) {
          const { resourceType, id, ...state } = made.get(name);
          if (options.deletedWith) continue;
          if (state.deletionProtection)
            await cloud.update(resourceType, id, state, { ...state, deletionProtection: false });
          // As a run does, it passes over a failed wait for what has gone.
          await cloud
            .delete(resourceType, id)
            .catch((error) => expect(cloud.read(resourceType, id, {}), error.message).toBeUndefined());
        }

        for (const stored of [splitSecrets(blueprint.fields, values).spec, imported]) {
          expect(blueprint.read(stored).values).toEqual(stored);
          expect(openWizard(blueprint, messages, stored)).toEqual([]);
          openWizard(blueprint, messages, reusable(blueprint.fields, stored));
        }
        expect(
          blueprint
            .read(reusable(blueprint.fields, values))
            .issues.filter((issue) => isError(issue) && !isLeftOpen(issue)),
        ).toEqual([]);
        for (const format of ["yaml", "json"]) {
          const [{ spec, notes }] = await readSpecs(
            writeSpecFile({ id, blueprint }, { spec: values }, format),
          );
          expect({ spec, notes }).toEqual({ spec: shareable(blueprint.fields, values), notes: [] });
        }
      },
    );
    await fc.assert(property, {
      seed: 20_270_104,
      numRuns: SPECS_PER_BLUEPRINT,
      maxSkipsPerRun: 3,
      endOnFailure: true,
    });
  },
);
