import { shapes } from "@/lib/providers/alicloud.generated";
import { Refusal } from "../refusal";
import type { ProviderPackage } from "../resource-type";
import { EHPC_TYPES } from "./ehpc";
import { EHPC_V2_TYPES } from "./ehpc-v2";
import { KUBERNETES_TYPES } from "./kubernetes";
import { NETWORK_TYPES } from "./network";
import { enterRegion } from "./samples";

export const alicloud: ProviderPackage = {
  name: "alicloud",

  types: { ...NETWORK_TYPES, ...EHPC_TYPES, ...EHPC_V2_TYPES, ...KUBERNETES_TYPES },
  shapes,
  place: (config, tenant) => enterRegion(tenant, String(config.region)),
  refusals: {
    outOfStock: () =>
      new Refusal(
        "OperationDenied.NoStock",
        "The requested resource is sold out in the specified zone.",
        403,
      ),
    denied: () =>
      new Refusal("Forbidden.RAM", "The user is not authorized to operate on the specified resource.", 403),
    throttled: () => new Refusal("Throttling.User", "The request was denied by flow control."),
  },
  describe: ({ code, message, status, requestId }, type, operation) =>
    [
      `\u001B[31m[ERROR]\u001B[0m Resource ${type} ${operation} Failed!!! [SDK alibaba-cloud-sdk-go ERROR]:`,
      "SDKError:",
      `   StatusCode: ${status}`,
      `   Code: ${code}`,
      `   Message: code: ${status}, ${message} request id: ${requestId}`,
    ].join("\n"),
};
