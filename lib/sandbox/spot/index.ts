import type { SandboxCloud } from "../cloud";
import { answerSpot, spotCredentials } from "./api";
import { spotinst } from "./package";
import { POOLS } from "./pools";

export const cloud: SandboxCloud = {
  provider: spotinst,
  pools: POOLS,
  signs: (authorization) => /^Bearer [^-]*$/.test(authorization),
  answer: answerSpot,
  credentials: spotCredentials,
};
