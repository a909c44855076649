/** The currencies in which the clouds bill. */
export const CURRENCIES = ["CNY", "USD", "JPY"] as const;

export const BILLINGS = ["spot", "onDemand", "subscription"] as const;
export type Billing = (typeof BILLINGS)[number];

export function isSpot(strategy: unknown): boolean {
  return strategy === "SpotAsPriceGo" || strategy === "SpotWithPriceLimit";
}

/** Alibaba Cloud and Volcengine use the same words for charge types and spot strategies. */
export function billingOf(chargeType: unknown, spotStrategy?: unknown): Billing {
  if (chargeType === "PrePaid") return "subscription";
  return isSpot(spotStrategy) ? "spot" : "onDemand";
}

export function billingOfMachine({ term, spot }: { term?: object; spot?: boolean }): Billing {
  return term ? "subscription" : spot ? "spot" : "onDemand";
}
