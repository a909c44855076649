import type { SandboxCloud } from "../cloud";
import { typesOf } from "../fleet/pools";
import { USUAL_SPOT_SHARE } from "../fleet/spot-market";
import { answerSpot, AWS_TYPES, spotCredentials } from "./api";
import { spotinst } from "./package";
import { POOLS } from "./pools";

const OTHER_TYPES = [2, 4, 8, 16].flatMap((cpus) => [
  ...["n2", "n2d", "e2"].map((family) => `${family}-standard-${cpus}`),
  ...["s_v5", "as_v5", "s_v4"].map((series) => `standard_d${cpus}${series}`),
]);

export const cloud: SandboxCloud = {
  provider: spotinst,
  pools: POOLS,
  priceSheet: typesOf([], [...AWS_TYPES, ...OTHER_TYPES]).flatMap(({ id: item, hourly }) => [
    { item, region: "", billing: "onDemand", amount: String(hourly), currency: "USD" },
    { item, region: "", billing: "spot", amount: (hourly * USUAL_SPOT_SHARE).toFixed(3), currency: "USD" },
  ]),
  signs: (authorization) => /^Bearer [^-]*$/.test(authorization),
  answer: answerSpot,
  errorBody: ({ requestId: id, code, message }) => ({
    request: { id },
    response: { errors: [{ code, message }] },
  }),
  credentials: spotCredentials,
};
