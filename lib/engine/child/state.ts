import { createHash } from "node:crypto";
import type { Deployment, Stack } from "@pulumi/pulumi/automation/index.js";
import { omit, omitBy, pick } from "es-toolkit";
import * as z from "zod";
import { stateStore } from "@/lib/engine/state-store";
import type { Json, JsonObject } from "@/lib/json";
import type { Program } from "../program";
import type { ResourceName, StackSummary } from "../types";
import { isCloudResource, nameOf } from "./names";
import { isSecret, withoutSecrets } from "./secrets";

const Resource = z.looseObject({
  urn: z.string(),
  id: z.string().default(""),
  inputs: z.record(z.string(), z.json()).default({}),
  outputs: z.record(z.string(), z.json()).default({}),
  /** Deleted ahead of its replacement, which was never made. */
  pendingReplacement: z.boolean().optional(),
});

const Snapshot = z.object({
  resources: z.array(Resource).default([]),
  pending_operations: z.array(z.object({ resource: Resource })).default([]),
});

/** A stack's state. It may hold opened secrets, so none of it leaves the process as it is. */
export class State {
  private readonly snapshot: z.infer<typeof Snapshot>;

  private constructor(private readonly exported: Deployment) {
    this.snapshot = Snapshot.parse(exported.deployment ?? {});
  }

  /** With its secrets still encrypted. The SDK's own call starts the CLI and opens them, which is slow. */
  static async read({ name }: Stack): Promise<State> {
    const text = await stateStore(process.env).read(name);
    if (!text) throw new Error(`error: the state of stack ${name} is missing`);
    const { version, checkpoint } = JSON.parse(text);
    // The CLI writes the key with a capital when it imports a state.
    return new State({ version, deployment: checkpoint.latest ?? checkpoint.Latest });
  }

  static async readOpened(stack: Stack): Promise<State> {
    return new State(await stack.exportStack());
  }

  get encryptionSalt(): string | undefined {
    return this.exported.deployment?.secrets_providers?.state?.salt;
  }

  get digest(): string {
    return createHash("sha256").update(JSON.stringify(this.snapshot)).digest("hex");
  }

  get summary(): StackSummary {
    const { resources } = this.snapshot;
    const root = resources.find(({ urn }) => nameOf(urn).type === "pulumi:pulumi:Stack");
    return {
      resources: resources
        .filter(({ urn, pendingReplacement }) => isCloudResource(urn) && !pendingReplacement)
        .map(({ urn, id }) => ({ ...nameOf(urn), id })),
      outputs: omitBy(root?.outputs ?? {}, isSecret),
    };
  }

  get unrecorded(): ResourceName[] {
    return this.snapshot.pending_operations
      .map(({ resource }) => resource.urn)
      .filter(isCloudResource)
      .map(nameOf);
  }

  withoutUnrecorded(): Deployment {
    return { ...this.exported, deployment: { ...this.exported.deployment, pending_operations: [] } };
  }

  propertiesOf(name: string): JsonObject {
    return withoutSecrets(
      this.snapshot.resources.find(({ urn }) => isCloudResource(urn) && nameOf(urn).name === name)?.outputs ??
        {},
      [],
    );
  }

  /** Turns resources that were only read into the program's own. What the cloud never reports is taken as declared. */
  asOwnedBy(program: Program): Deployment {
    const resources = this.snapshot.resources.map((resource) => {
      const declared =
        isCloudResource(resource.urn) &&
        program.resources.find(({ name }) => name === nameOf(resource.urn).name);
      if (!declared) return resource;
      const given = Object.keys(declared.inputs).filter((name) => declared.inputs[name] !== undefined);
      const assumed = pick(
        declared.inputs,
        given.filter((name) => declared.options.ignoreChanges?.includes(name)),
      );
      // An ACK cluster is read with its admin certificate.
      const outputs = { ...omit(resource.outputs, ["certificateAuthority"]), ...assumed };
      return { ...resource, external: false, outputs, inputs: pick(outputs, given) };
    });
    return { ...this.exported, deployment: { ...this.exported.deployment, resources } };
  }

  /** State that any stack can import, because nothing in it needs this one's key. */
  withoutSecrets(known: string[]): Json {
    const resources = this.snapshot.resources.map((resource) => ({
      // These two name files on the server.
      ...omit(resource, ["sourcePosition", "stackTrace"]),
      inputs: withoutSecrets(resource.inputs, known),
      outputs: withoutSecrets(resource.outputs, known),
    }));
    return JSON.parse(
      JSON.stringify({
        version: this.exported.version,
        deployment: { manifest: this.exported.deployment.manifest, resources },
      }),
    );
  }

  /** The targets of a destroy that spares some types, or nothing if it spares none and takes the whole stack. */
  allBut(keepTypes: string[]): string[] | undefined {
    const urns = this.snapshot.resources.map(({ urn }) => urn).filter(isCloudResource);
    const doomed = urns.filter((urn) => !keepTypes.includes(nameOf(urn).type));
    return doomed.length === urns.length ? undefined : doomed;
  }

  /** The CLI reads an empty list of targets as "everything", so a destroy must check this first. */
  hasMoreThan(keepTypes: string[]): boolean {
    return this.allBut(keepTypes)?.length !== 0;
  }
}
