import { AlibabaCredentials, CLOUD_PROFILES } from "../credentials";
import type { Driver } from "../driver";
import { connectAlibaba } from "./api";
import { billOf } from "./bills";
import { computeLists } from "./compute";
import { ehpcLists } from "./ehpc";
import { ehpcV2Lists } from "./ehpc-v2";
import { fetchKubeconfig, kubernetesLists } from "./kubernetes";
import { regionMonitor } from "./monitor";
import { networkLists } from "./network";
import { quoteInstance } from "./quote";
import { sdks } from "./sdks";
import { storageLists } from "./storage";

export const alibaba: Driver = {
  connect(credentials, endpoint) {
    const inRegion = connectAlibaba(AlibabaCredentials.parse(credentials), endpoint);
    return {
      async identify() {
        const api = inRegion(CLOUD_PROFILES.alibaba.defaultRegion(credentials));
        const identity = await api.call((config) => new (sdks.sts().default)(config).getCallerIdentity());
        return identity?.accountId ?? "";
      },
      lists(region) {
        const api = inRegion(region);
        return {
          ...computeLists(api),
          ...networkLists(api),
          ...storageLists(api),
          ...ehpcLists(api),
          ...ehpcV2Lists(api),
          ...kubernetesLists(api),
        };
      },
      monitor: {
        bill: (day) => billOf(inRegion(CLOUD_PROFILES.alibaba.defaultRegion(credentials)), day),
        region: (region) => regionMonitor(inRegion(region)),
      },
      quote: (region, request) => quoteInstance(inRegion(region), request),
      kubeconfig: (region, request) => fetchKubeconfig(inRegion(region), request),
    };
  },
  engineEnv(credentials) {
    const { accessKeyId, accessKeySecret } = AlibabaCredentials.parse(credentials);
    return {
      ALIBABA_CLOUD_ACCESS_KEY_ID: accessKeyId,
      ALIBABA_CLOUD_ACCESS_KEY_SECRET: accessKeySecret.trim(),
      // A run must never fall back on the role of the machine that Slipway runs on.
      ALIBABA_CLOUD_ECS_METADATA_DISABLED: "true",
    };
  },
};
