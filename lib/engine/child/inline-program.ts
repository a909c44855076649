import { createRequire } from "node:module";
import * as pulumi from "@pulumi/pulumi";
import type { PulumiFn } from "@pulumi/pulumi/automation/index.js";
import { mapValues } from "es-toolkit";
import type { JsonObject } from "@/lib/json";
import { resolveRefs, type Declaration, type Program } from "../program";

const require = createRequire(import.meta.url);

/** A type token names its module: `alicloud:vpc/network:Network`. Loading only that one keeps a run quick. */
function sdkClass<T>(
  pkg: string,
  module: string,
  name: string,
): new (name: string, inputs: object, options?: object) => T {
  return require(`@pulumi/${pkg}/${module}`)[name];
}

export function inlineProgram(program: Program): PulumiFn {
  return async () => {
    const Provider = sdkClass<pulumi.ProviderResource>(program.provider.package, "provider", "Provider");
    const provider = new Provider("cloud", program.provider.inputs);
    const made = new Map<string, pulumi.CustomResource>();

    function named(name: string): pulumi.CustomResource {
      const resource = made.get(name);
      if (!resource) throw new Error(`The program refers to "${name}" before declaring it`);
      return resource;
    }

    function resolve(values: JsonObject): Record<string, unknown> {
      return mapValues(values, (value) =>
        resolveRefs(value, (name, property) => Reflect.get(named(name), property)),
      );
    }

    function register({ type, name, inputs, options }: Declaration): pulumi.CustomResource {
      const { secretInputs = [], dependsOn = [], ...engineOptions } = options;
      const [pkg = "", module = "", className = ""] = type.split(":");
      const Resource = sdkClass<pulumi.CustomResource>(pkg, module, className);
      const args = mapValues(resolve(inputs), (value, key) =>
        value !== undefined && secretInputs.includes(key) ? pulumi.secret(value) : value,
      );
      return new Resource(name, args, {
        ...engineOptions,
        provider,
        dependsOn: dependsOn.map(named),
        additionalSecretOutputs: secretInputs,
      });
    }

    for (const declaration of program.resources) made.set(declaration.name, register(declaration));
    return resolve(program.outputs);
  };
}
