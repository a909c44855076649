import type { Billing } from "@/lib/clouds/billing";
import type { Json, JsonObject } from "@/lib/platform/json";
import type { Machine } from "../machine";

// Alibaba Cloud and Volcengine use the same words for how a machine is paid for.

export function isSpot(strategy: Json | undefined): boolean {
  return strategy === "SpotAsPriceGo" || strategy === "SpotWithPriceLimit";
}

export function billingOf(chargeType: Json | undefined, spotStrategy?: Json): Billing {
  if (chargeType === "PrePaid") return "subscription";
  return isSpot(spotStrategy) ? "spot" : "onDemand";
}

export function chargeFields({ billing }: Machine): JsonObject {
  return {
    InstanceChargeType: billing === "subscription" ? "PrePaid" : "PostPaid",
    SpotStrategy: billing === "spot" ? "SpotAsPriceGo" : "NoSpot",
  };
}
