export const SORTS = [
  "name",
  "status",
  "blueprint",
  "account",
  "region",
  "owner",
  "cost",
  "expiry",
  "drift",
  "tag",
  "updated",
] as const;
