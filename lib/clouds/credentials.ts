import * as z from "zod";
import type { JsonObject } from "@/lib/json";
import type { PackageName } from "@/lib/providers/packages";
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

export const SpotCredentials = z.object({
  accountId: token({
    rules: [[/^act-\w+$/, "spotAccountId"]],
    placeholder: "act-1a2b3c4d",
    change: "replace",
  }),
  // It goes in a header, and an error about a bad header would quote it.
  token: secret({ max: 4096, rules: [[/^\s*[!-~]+\s*$/, "malformed"]] }),
});

export const VolcengineCredentials = z.object({
  accessKeyId: token({ max: 128, rules: [[/^[\w.=-]+$/, "malformed"]], placeholder: "AKLT…" }),
  accessKeySecret: secret(),
});

interface CloudProfile {
  credentialFields: Record<string, Field>;
  /** Where the Pulumi provider looks for them. */
  credentialVariables: string[];
  defaultRegion(details: JsonObject): string;
  /** The Pulumi provider's settings. They are stored in state, so they hold no secret. */
  provider(details: JsonObject, region: string): { package: PackageName; inputs: JsonObject };
}

/** What the browser may know about each cloud. */
export const CLOUD_PROFILES: Record<CloudId, CloudProfile> = {
  spot: {
    credentialFields: fieldsOf(SpotCredentials.shape),
    credentialVariables: ["SPOTINST_TOKEN", "SPOTINST_ACCOUNT"],
    defaultRegion: () => "us-east-1",
    provider: () => ({ package: "spotinst", inputs: {} }),
  },
  volcengine: {
    credentialFields: fieldsOf(VolcengineCredentials.shape),
    credentialVariables: ["VOLCENGINE_ACCESS_KEY", "VOLCENGINE_SECRET_KEY"],
    defaultRegion: () => "cn-beijing",
    provider: (_details, region) => ({ package: "volcengine", inputs: { region } }),
  },
  alibaba: {
    credentialFields: fieldsOf(AlibabaCredentials.shape),
    credentialVariables: ["ALIBABA_CLOUD_ACCESS_KEY_ID", "ALIBABA_CLOUD_ACCESS_KEY_SECRET"],
    defaultRegion: ({ site }) => (site === "international" ? "ap-southeast-1" : "cn-hangzhou"),
    provider: ({ site, roleArn }, region) => ({
      package: "alicloud",
      inputs: {
        region,
        accountType: site === "international" ? "International" : "Domestic",
        // The provider refuses a region that is newer than its own list.
        skipRegionValidation: true,
        // The provider ignores ALIBABA_CLOUD_ROLE_ARN without this block. With it, it renews the role's
        // token by itself, which a 90-minute create needs.
        assumeRole: roleArn ? { roleArn, sessionName: "slipway" } : undefined,
      },
    }),
  },
};
