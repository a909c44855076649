import { expect, test } from "vitest";
import { CLOUD_IDS } from "@/lib/clouds/registry";
import { Refusal } from "@/lib/sandbox/refusal";
import { sandboxCloud } from "@/lib/sandbox/sandbox";
import { readFailure } from "./failure";

const cases = CLOUD_IDS.map((id) => [id, sandboxCloud(id).provider]).flatMap(([cloud, pkg]) =>
  ["denied", "throttled"].map((reason) => ({ cloud, pkg, reason })),
);

test.each(cases)("finds code, message and request id when $cloud says $reason", ({ pkg, reason }) => {
  const refusal = pkg.refusals[reason]();
  const { code, message, requestId } = refusal;
  expect(readFailure(`error: ${pkg.describe(refusal, "a:b/c:D", "Create")}\n`)).toEqual({
    reason,
    code,
    message,
    requestId,
  });
});

test("recognises a missing service role", () => {
  const refusal = new Refusal("InvalidParameter", "The role AliyunCSManagedAutoScalerRole does not exist.");
  expect(readFailure(sandboxCloud("alibaba").provider.describe(refusal, "a:b/c:D", "Create")).reason).toBe(
    "serviceRole",
  );
});

test.each([
  ["alicloud:cs/managedKubernetes:ManagedKubernetes", "outOfStock", "OperationDenied.NoStock"],
  ["alicloud:cs/nodePool:NodePool", "outOfStock", "OperationDenied.NoStock"],
  ["alicloud:ehpc/clusterV2:ClusterV2", "failedInCloud", undefined],
])("finds the cause when %s fails while the provider waits", (type, reason, code) => {
  expect(readFailure(sandboxCloud("alibaba").provider.describeHalfMade("c1", type))).toMatchObject({
    reason,
    code,
  });
});
