import type { UnitPrice } from "@/lib/clouds/types";
import type { JsonObject } from "@/lib/platform/json";
import type { ApiRequest, ApiResponse } from "./http";
import type { Keys } from "./keys";
import type { Refusal } from "./refusal";
import type { SandboxProvider } from "./resource-type";
import type { PoolTable } from "./tenant";

/** What the Sandbox needs to stand in for one cloud. Each is the export `cloud` of the index of its folder. */
export interface SandboxCloud {
  provider: SandboxProvider;
  pools: PoolTable;
  /** Its hourly prices that no API gives. */
  priceSheet?: UnitPrice[];
  /** One host serves every cloud, and each has its own way of signing. */
  signs(authorization: string): boolean;
  /** It may throw a `Refusal`, which `errorBody` puts in the form of the cloud's errors. */
  answer(request: ApiRequest, keys: Keys): ApiResponse;
  errorBody(refusal: Refusal): JsonObject;
  credentials(keyId: string, keys: Keys): JsonObject;
}
