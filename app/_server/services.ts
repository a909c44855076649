import type { Services } from "@/lib/context";

export function services(): Services {
  if (!globalThis.slipwayServices)
    throw new Error("Start Slipway with `npm start`, not with Next's own command");
  return globalThis.slipwayServices;
}
