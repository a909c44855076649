import { type Driver, EVERY_REGION } from "../driver";
import { ackControls } from "./ack-controls";
import { connectAlibaba } from "./api";
import { billOf } from "./bills";
import { computeLists } from "./compute";
import { ehpcLists } from "./ehpc";
import { ehpcControls } from "./ehpc-controls";
import { ehpcV2Lists } from "./ehpc-v2";
import { ehpcV2Controls } from "./ehpc-v2-controls";
import { emptyQueue, restoreQueue } from "./empty-queue";
import { engineCredentials } from "./engine-credentials";
import { fetchKubeconfig, kubernetesLists, revokeKubeconfigs } from "./kubernetes";
import { regionMonitor } from "./monitor";
import { networkLists } from "./network";
import { alibaba, AlibabaCredentials } from "./profile";
import { quoteInstance } from "./quote";
import { alibabaReadiness } from "./readiness";
import { sdks } from "./sdks";
import { storageLists } from "./storage";
import { uninstallAddon } from "./uninstall-addon";
import { unusedList } from "./unused";

/** No API quotes the hourly price of an ACK Pro control plane, so this is from ACK's billing pages. */
const ACK_PRO_LIST_PRICE = {
  china: { amount: "0.64", currency: "CNY" },
  international: { amount: "0.09", currency: "USD" },
};

export const driver: Driver = {
  connect(credentials, options) {
    const parsed = AlibabaCredentials.parse(credentials);
    const { inRegion } = connectAlibaba(parsed, options);
    const home = inRegion(alibaba.defaultRegion(credentials));
    return {
      async identify() {
        const identity = await home.call(sdks.sts, (sts) => sts.getCallerIdentity());
        return identity?.accountId ?? "";
      },
      lists(region) {
        const api = inRegion(region);
        return {
          ...computeLists(api),
          ...networkLists(api),
          ...storageLists(api),
          ...ehpcLists(api, home),
          ...ehpcV2Lists(api, home),
          ...kubernetesLists(api),
          unused: unusedList(api),
          regionsInUse: EVERY_REGION,
        };
      },
      monitor: {
        bill: (day) => billOf(home, day),
        region: (region) => regionMonitor(inRegion(region)),
      },
      controls(region, { kind, ids: [id = ""] }) {
        const controlsOf = kind === "ehpcV2" ? ehpcV2Controls : kind === "ehpc" ? ehpcControls : ackControls;
        return controlsOf(inRegion(region), id);
      },
      quote: async (region, request) =>
        request.kind === "controlPlane"
          ? { ...ACK_PRO_LIST_PRICE[parsed.site], source: "estimate", at: new Date().toISOString() }
          : quoteInstance(inRegion(region), request),
      readiness: (region, list) => alibabaReadiness(inRegion(region), home, parsed.site, list),
      prepareDeletion(region, resource, progress) {
        const prepare = resource.type === "alicloud:ehpc/queue:Queue" ? emptyQueue : uninstallAddon;
        return prepare(inRegion(region), resource, progress);
      },
      undoEmptying: (region, resource, nodes) => restoreQueue(inRegion(region), resource, nodes),
      revokeKubeconfigs: (region, clusterId) => revokeKubeconfigs(inRegion(region), clusterId),
      kubeconfig: (region, request) => fetchKubeconfig(inRegion(region), request),
    };
  },
  engineCredentials,
};
