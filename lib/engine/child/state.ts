import { createHash } from "node:crypto";
import type { Deployment, Stack } from "@pulumi/pulumi/automation/index.js";
import { omitBy } from "es-toolkit";
import * as z from "zod";
import type { ResourceName, StackSummary } from "../types";
import { isCloudResource, isSecret, nameOf } from "./names";

const Resource = z.looseObject({
  urn: z.string(),
  id: z.string().default(""),
  outputs: z.record(z.string(), z.json()).default({}),
  /** Deleted ahead of its replacement, which was never made. */
  pendingReplacement: z.boolean().optional(),
});

const Snapshot = z.object({
  resources: z.array(Resource).default([]),
  pending_operations: z.array(z.object({ resource: Resource })).default([]),
});

/** A stack's state. It holds opened secrets, so only digests and summaries leave this class. */
export class State {
  private readonly snapshot: z.infer<typeof Snapshot>;

  private constructor(private readonly exported: Deployment) {
    this.snapshot = Snapshot.parse(exported.deployment ?? {});
  }

  static async read(stack: Stack): Promise<State> {
    return new State(await stack.exportStack());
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
