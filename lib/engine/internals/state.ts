import { createHash } from "node:crypto";
import { omit, omitBy } from "es-toolkit";
import { stringify } from "safe-stable-stringify";
import * as z from "zod";
import type { Json, JsonObject } from "@/lib/platform/json";
import { type Program, PROJECT } from "../program";
import type { ResourceName, ResourceRecord, StackSummary } from "../types";
import { isCloudResource, nameOf } from "./names";
import { type PendingOperation, RAW_STATE_KEY, Snapshot, type StateResource } from "./state-format";
import { isSecret, withOpenedSecrets, withoutSecrets } from "./values";

interface Exported {
  version: number;
  features?: string[];
  deployment?: { manifest?: Json; secrets_providers?: { state?: { salt?: string } } };
}

/** A state may hold decrypted secrets, so none of it leaves the process as it is. */
export class State {
  private readonly snapshot: z.infer<typeof Snapshot>;

  constructor(readonly exported: Exported = { version: 3 }) {
    this.snapshot = Snapshot.parse(exported.deployment ?? {});
  }

  static fromCheckpoint(text: string): State {
    const { checkpoint, ...envelope } = JSON.parse(text);
    // The CLI writes the key with a capital when it imports a state.
    return new State({ ...envelope, deployment: checkpoint.latest ?? checkpoint.Latest });
  }

  toCheckpoint(stack: string): string {
    const { deployment: latest, ...envelope } = this.exported;
    return JSON.stringify({ ...envelope, checkpoint: { stack: `organization/${PROJECT}/${stack}`, latest } });
  }

  get resources(): StateResource[] {
    return this.snapshot.resources;
  }

  /** A killed engine began these operations and never recorded their end. */
  get pending(): PendingOperation[] {
    return this.snapshot.pending_operations;
  }

  with(resources: object[], pending: PendingOperation[] = []): State {
    if (!this.exported.deployment) return this;
    const deployment = { ...this.exported.deployment, resources, pending_operations: pending };
    return new State({ ...this.exported, deployment });
  }

  /** Changes each resource. The pending operations are dropped unless they are given. */
  map(change: (resource: StateResource) => object, pending?: PendingOperation[]): State {
    return this.with(this.resources.map(change), pending);
  }

  /** Gives the state as if the program's value of this input had been applied to each resource that takes it. */
  withApplied({ resources }: Program, input: string): State {
    return this.map((resource) => {
      const { name, type } = nameOf(resource.urn);
      const value = resources.find((one) => one.name === name && one.type === type)?.inputs[input];
      if (value === undefined) return resource;
      const [inputs, outputs] = [resource.inputs, resource.outputs].map((old) => ({
        ...old,
        [input]: value,
      }));
      return { ...resource, inputs, outputs };
    }, this.pending);
  }

  withPending(more: PendingOperation[]): State {
    return more.length > 0 ? this.with(this.resources, [...this.pending, ...more]) : this;
  }

  /** The stored text has a provider's raw state, which `resources` leaves out and `with` therefore drops. */
  get holdsRawState(): boolean {
    return JSON.stringify(this.exported).includes(`"${RAW_STATE_KEY}":`);
  }

  get encryptionSalt(): string | undefined {
    return this.exported.deployment?.secrets_providers?.state?.salt;
  }

  /** The keys are sorted, so that a plan still fits after an upgrade that reads them in another order. */
  get digest(): string {
    return createHash("sha256")
      .update(stringify(this.snapshot) ?? "")
      .digest("hex");
  }

  get root(): StateResource | undefined {
    return this.resources.find(({ urn }) => nameOf(urn).type === "pulumi:pulumi:Stack");
  }

  get summary(): StackSummary {
    return {
      resources: this.resources
        .filter(({ urn, pendingReplacement }) => isCloudResource(urn) && !pendingReplacement)
        .map(({ urn, id }) => ({ ...nameOf(urn), id })),
      outputs: omitBy(this.root?.outputs ?? {}, isSecret),
    };
  }

  /**
   * Lists the resources whose creation failed after they got an id. A failed update leaves the same mark on a healthy
   * resource, and a refresh wipes it, so the mark counts only on a new resource and `known` keeps it from then on.
   */
  brokenIds(known: ResourceRecord[]): string[] {
    return this.resources
      .filter(({ id, initErrors }) => {
        const record = known.find((one) => one.id === id);
        return record ? record.broken : initErrors?.length;
      })
      .map(({ id }) => id);
  }

  get unrecorded(): ResourceName[] {
    return this.pending
      .map(({ resource }) => resource.urn)
      .filter(isCloudResource)
      .map(nameOf);
  }

  propertiesOf(name: string): JsonObject {
    return withoutSecrets(
      this.resources.find(({ urn }) => isCloudResource(urn) && nameOf(urn).name === name)?.outputs ?? {},
      [],
    );
  }

  /** Gives a state that any stack can import, because nothing in it needs this stack's key. */
  withoutSecrets(known: string[], decrypt: (ciphertext: string) => string): Json {
    const resources = this.resources.map((resource) => ({
      // These two name files on the server.
      ...omit(resource, ["sourcePosition", "stackTrace"]),
      inputs: withoutSecrets(withOpenedSecrets(resource.inputs, decrypt), known),
      outputs: withoutSecrets(withOpenedSecrets(resource.outputs, decrypt), known),
    }));
    return JSON.parse(
      JSON.stringify({
        version: this.exported.version,
        deployment: { manifest: this.exported.deployment?.manifest, resources },
      }),
    );
  }

  /** Lists the targets of a destroy that spares some types. It gives nothing if the whole stack goes. */
  allBut(keepTypes: string[]): string[] | undefined {
    const urns = this.resources.map(({ urn }) => urn).filter(isCloudResource);
    const deleted = urns.filter((urn) => !keepTypes.includes(nameOf(urn).type));
    return deleted.length === urns.length ? undefined : deleted;
  }

  /** The CLI reads an empty list of targets as "everything", so a destroy must check this first. */
  hasMoreThan(keepTypes: string[]): boolean {
    return this.allBut(keepTypes)?.length !== 0;
  }
}
