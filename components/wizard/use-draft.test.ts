import { expect, test } from "vitest";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { withoutUnknownFields } from "./use-draft";

test("a draft loses the fields that its blueprint has lost, and keeps what is only wrong", async () => {
  const kept = { desiredSize: "many", kubeletConfiguration: { cpuCfsQuotaPeriod: "100ms" } };
  const old = {
    ...kept,
    keepInstanceName: true,
    kubeletConfiguration: { ...kept.kubeletConfiguration, serverTlsBootstrap: false },
  };
  expect(withoutUnknownFields(await loadBlueprint("ack-node-pool"), old)).toEqual(kept);
});
