import * as z from "zod";
import type { JsonObject } from "@/lib/json";
import { choice, secret, token } from "@/lib/spec/controls";
import { fieldsOf, type Field } from "@/lib/spec/field";
import type { CloudId } from "./types";

// Fields marked "replace" are recorded in each stack's state, so they stay fixed when a key is rotated.
export const AlibabaCredentials = z.object({
  site: choice(["china", "international"], { initial: "china", cards: true, change: "replace" }),
  accessKeyId: token({ max: 128, rules: [[/^[\w.-]+$/, "malformed"]], placeholder: "LTAI…" }),
  accessKeySecret: secret(),
  roleArn: token({
    rules: [[/^acs:ram::\d+:role\/[\w.@-]+$/i, "roleArn"]],
    placeholder: "acs:ram::123456789012:role/slipway",
    change: "replace",
  }).optional(),
});

interface CloudProfile {
  credentialFields: Record<string, Field>;
  defaultRegion(details: JsonObject): string;
  /** The Pulumi provider's settings. They are stored in state, so they hold no secret. */
  provider(details: JsonObject, region: string): { package: string; inputs: JsonObject };
}

/** What the browser may know about each cloud. */
export const CLOUD_PROFILES: Record<CloudId, CloudProfile> = {
  alibaba: {
    credentialFields: fieldsOf(AlibabaCredentials.shape),
    defaultRegion: ({ site }) => (site === "international" ? "ap-southeast-1" : "cn-hangzhou"),
    provider: ({ site, roleArn }, region) => ({
      package: "alicloud",
      inputs: {
        region,
        accountType: site === "international" ? "International" : "Domestic",
        // The provider ignores ALIBABA_CLOUD_ROLE_ARN without this block. With it, it renews the role's
        // token by itself, which a 90-minute create needs.
        assumeRole: roleArn ? { roleArn, sessionName: "slipway" } : undefined,
      },
    }),
  },
};
