import { omit } from "es-toolkit";
import { type JsonObject, objectOrEmpty } from "@/lib/platform/json";

/** Version 1 had two fields that the provider does not honour. */
function dropUnsentFields(spec: JsonObject): JsonObject {
  const kubelet = omit(objectOrEmpty(spec.kubeletConfiguration), ["serverTlsBootstrap"]);
  return {
    ...omit(spec, ["keepInstanceName", "kubeletConfiguration"]),
    ...(Object.keys(kubelet).length > 0 && { kubeletConfiguration: kubelet }),
  };
}

export const migrations = [dropUnsentFields];
