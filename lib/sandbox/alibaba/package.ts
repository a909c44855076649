import { shapes } from "@/lib/clouds/alibaba/shapes.generated";
import { Refusal } from "../refusal";
import type { SandboxProvider } from "../resource-type";
import { EHPC_TYPES } from "./ehpc";
import { EHPC_V2_TYPES } from "./ehpc-v2";
import { KUBERNETES_TYPES, NODE_POOL } from "./kubernetes";
import { REGIONS } from "./market";
import { NETWORK_TYPES } from "./network";
import { enterRegion } from "./samples";

export const alicloud: SandboxProvider = {
  types: { ...NETWORK_TYPES, ...EHPC_TYPES, ...EHPC_V2_TYPES, ...KUBERNETES_TYPES },
  shapes,
  place({ region, skipRegionValidation }, tenant) {
    // The provider refuses a region that is not on its own list, before it calls the cloud.
    if (!Object.hasOwn(REGIONS, String(region)) && String(skipRegionValidation) !== "true")
      throw new Error(`Invalid Alibaba Cloud region: ${region}.`);
    return enterRegion(tenant, String(region));
  },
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
  describeHalfMade(id, type) {
    const error = { code: "OperationDenied.NoStock", message: "The nodes could not be launched." };
    const wait = (status: string): string => `Failed to reach target status. Last status: ${status}.`;
    if (type === NODE_POOL)
      return `Resource id：${id} %!(EXTRA map[string]interface {}=map[code:${error.code} message:${error.message}]): ${wait("failed")}`;
    if (type.startsWith("alicloud:cs/"))
      return `Resource ${id} createCluster Failed!!! ${JSON.stringify(error, undefined, 3)}: ${wait("failed")}`;
    return `Resource id：${id} : ${wait("exception")}`;
  },
};
