import { createRequire } from "node:module";
import * as pulumi from "@pulumi/pulumi";
import type { PulumiFn } from "@pulumi/pulumi/automation/index.js";
import { mapValues } from "es-toolkit";
import type { JsonObject } from "@/lib/platform/json";
import { CERTIFICATE_OUTPUT } from "../internals/records";
import { untilRegistered } from "../internals/registration";
import { type Declaration, type Program, PROVIDER_NAME, resolveRefs } from "../program";
import type { ResourceRecord } from "../types";

const require = createRequire(import.meta.url);

// These classes serve providers whose SDK is not installed. The engine fetches the plugin by its version.
class TokenResource extends pulumi.CustomResource {}
class TokenProvider extends pulumi.ProviderResource {}

/** A type token names its module: `alicloud:vpc/network:Network`. Loading only that one keeps a run quick. */
function sdkClass<T>(
  sdk: string,
  module: string,
  name: string,
): new (name: string, inputs: object, options?: object) => T {
  return require(`${sdk}/${module}`)[name];
}

/** The child loads the providers while it waits for its task, so that the run starts sooner. */
export function loadProviders(): void {
  for (const sdk of process.env.SLIPWAY_SDKS?.split(",") ?? [])
    if (sdk) sdkClass(sdk, "provider", "Provider");
}

function registerProvider({ package: pkg, inputs }: Program["provider"]): pulumi.ProviderResource {
  const { name, sdk, ...plugin } = pkg;
  return sdk
    ? new (sdkClass<pulumi.ProviderResource>(sdk, "provider", "Provider"))(PROVIDER_NAME, inputs)
    : new TokenProvider(name, PROVIDER_NAME, inputs, plugin);
}

/** A pause runs its work once every resource declared so far has been made or updated. */
export interface Pause {
  /** This resource's declaration waits for the pause. Without one, the end of the program waits. */
  before?: string;
  run(): Promise<void>;
}

export function inlineProgram(program: Program, pauses: Pause[] = []): PulumiFn {
  return async () => {
    const { name: _name, sdk, ...plugin } = program.provider.package;
    const provider = registerProvider(program.provider);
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
      const { secretInputs = [], deletedWith, ...engineOptions } = options;
      const [, module = "", className = ""] = type.split(":");
      const args = mapValues(resolve(inputs), (value, key) =>
        value !== undefined && secretInputs.includes(key) ? pulumi.secret(value) : value,
      );
      const allOptions = {
        ...engineOptions,
        provider,
        deletedWith: deletedWith ? named(deletedWith) : undefined,
        additionalSecretOutputs: secretInputs,
      };
      return sdk
        ? new (sdkClass<pulumi.CustomResource>(sdk, module, className))(name, args, allOptions)
        : new TokenResource(type, name, args, { ...allOptions, ...plugin });
    }

    async function pauseBefore(name: string | undefined): Promise<void> {
      for (const pause of pauses.filter(({ before }) => before === name)) {
        await Promise.all([...made.values()].map(untilRegistered));
        await pause.run();
      }
    }

    for (const declaration of program.resources) {
      await pauseBefore(declaration.name);
      made.set(declaration.name, register(declaration));
    }
    await pauseBefore(undefined);
    return resolve(program.outputs);
  };
}

/** This program only reads existing resources into the state. */
export function readingProgram(settings: Program["provider"], resources: ResourceRecord[]): PulumiFn {
  return async () => {
    const provider = registerProvider(settings);
    for (const { type, name, id } of resources)
      new TokenResource(type, name, {}, { id, provider, additionalSecretOutputs: [CERTIFICATE_OUTPUT] });
  };
}
