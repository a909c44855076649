import { Refusal } from "../refusal";
import type { ProviderPackage } from "../resource-type";
import { EHPC_TYPES } from "./ehpc";
import { NETWORK_TYPES } from "./network";
import { enterRegion } from "./samples";
import shapes from "./shapes.json";

export const alicloud: ProviderPackage = {
  name: "alicloud",
  version: "3.108.0",
  types: { ...NETWORK_TYPES, ...EHPC_TYPES },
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
