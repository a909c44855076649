import type { Issue } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";

export type SavingKind = "idle" | "unused" | "empty" | "subscription" | "advice";

/** An edit gives these top-level fields their values, and null clears one. */
export type SavingAction = { kind: "edit"; fields: JsonObject } | { kind: "destroy" };

/** These are the reasons why Slipway has no plan for a saving. */
export type NoAction = "someBusy" | "notManaged" | "ofDeployment" | "notInSpec" | "protected";

/** An offer is a saving as it was found. */
export interface Offer {
  kind: SavingKind;
  /** This is the id of the deployment, or of the unused resource. */
  subject: string;
  name: string;
  deploymentId: string | null;
  /** The offer is for this revision of the deployment. */
  revision: number | null;
  /** These fill in the sentence for the kind. */
  evidence: Record<string, string | number>;
  action: SavingAction | null;
  noAction: NoAction | null;
  /** The plan warns of these, such as the types that it gives up. */
  warnings: Issue[];
  /** Both are null while the amount is unknown. */
  monthly: string | null;
  currency: string | null;
}
