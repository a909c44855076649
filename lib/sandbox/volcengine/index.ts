import type { SandboxCloud } from "../cloud";
import { answerVolcengine } from "./api";
import { volcengine } from "./package";
import { POOLS, VOLUME_GIB_HOURLY } from "./pools";

export const cloud: SandboxCloud = {
  provider: volcengine,
  pools: POOLS,
  priceSheet: ["ESSD_PL0", "ESSD_FlexPL", "ESSD_PL1", "ESSD_PL2", "PTSSD"].map((item) => ({
    item,
    region: "",
    billing: "onDemand",
    amount: String(VOLUME_GIB_HOURLY),
    currency: "CNY",
  })),
  signs: (authorization) => authorization.startsWith("HMAC-SHA256"),
  answer: answerVolcengine,
  errorBody: ({ requestId, code, message }) => ({
    ResponseMetadata: { RequestId: requestId, Error: { Code: code, Message: message } },
  }),
  credentials: (accessKeyId, tenants) => ({ accessKeyId, accessKeySecret: tenants.secretOf(accessKeyId) }),
};
