import * as z from "zod";
import { secret, token } from "@/lib/spec/controls";
import { fieldsOf } from "@/lib/spec/field";
import { actionsOf, type CloudProfile } from "../profile";

export const SpotCredentials = z.object({
  accountId: token({
    rules: [[/^act-\w+$/, "spotAccountId"]],
    placeholder: "act-1a2b3c4d",
    change: "replace",
  }),
  // The token is checked here, because an error about a bad HTTP header would quote it.
  token: secret({ max: 4096, rules: [[/^\s*[!-~]+\s*$/, "malformed"]] }),
});

// Spot does not publish a list of its actions.
const ACTIONS = actionsOf({ elastigroup: "*" });

export const spot: CloudProfile = {
  title: "Spot",
  currency: () => "USD",
  package: { name: "spotinst", version: "3.137.0" },
  credentialFields: () => fieldsOf(SpotCredentials.shape),
  credentialAdvice: () => "set `SPOTINST_TOKEN` and `SPOTINST_ACCOUNT`",
  defaultRegion: () => "us-east-1",
  providerInputs: () => ({}),
  requiredPolicy: { statements: [{ effect: "ALLOW", actions: ACTIONS, resources: ["*"] }] },
  gaps: ["prices", "interruptions", "load", "bills"],
};
