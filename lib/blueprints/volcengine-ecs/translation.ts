import { onceKnown } from "@/lib/spec/placeholders";
import type { Translation } from "../blueprint";
import { impliedLogin } from "../shared/login";
import { impliedNetwork, type NetworkTypes } from "../shared/own-network";

const NETWORK: NetworkTypes = {
  vpc: "volcengine_vpc",
  vswitch: "volcengine_subnet",
  securityGroup: "volcengine_security_group",
};

export const translation: Translation = {
  moves: { keep_image_credential: false, eip_id: "allocationId" },
  copies: "instanceCount",
  // These defaults follow resource_volcengine_ecs_instance.go.
  defaults: {
    period: 12,
    autoRenew: true,
    autoRenewPeriod: 1,
    spotStrategy: "NoSpot",
    "eipAddress.chargeType": "PayByBandwidth",
    "eipAddress.bandwidthMbps": 1,
  },
  neighbours: Object.values(NETWORK),
  implied: (values, { keep_image_credential: snake, keepImageCredential = snake }, neighbours) => ({
    loginMethod: onceKnown(keepImageCredential, () =>
      String(keepImageCredential) === "true" ? "image" : (impliedLogin(values).loginMethod ?? null),
    ),
    ...impliedNetwork(values, neighbours, NETWORK, { vswitch: "subnet", securityGroup: "securityGroupIds" }),
    publicAddress: values.allocationId ? "existing" : values.eipAddress ? "inline" : "none",
  }),
};
