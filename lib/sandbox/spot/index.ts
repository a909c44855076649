import type { SandboxCloud } from "../cloud";
import { answerSpot, spotCredentials } from "./api";
import { spotinst } from "./package";
import { POOLS } from "./pools";

export const cloud: SandboxCloud = {
  provider: spotinst,
  pools: POOLS,
  signs: (authorization) => authorization.startsWith("Bearer"),
  answer: answerSpot,
  credentials: spotCredentials,
};
