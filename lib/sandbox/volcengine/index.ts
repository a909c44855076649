import type { SandboxCloud } from "../cloud";
import { answerVolcengine } from "./api";
import { volcengine } from "./package";
import { POOLS } from "./pools";

export const cloud: SandboxCloud = {
  provider: volcengine,
  pools: POOLS,
  signs: (authorization) => authorization.startsWith("HMAC-SHA256"),
  answer: answerVolcengine,
  credentials: (accessKeyId, keys) => ({ accessKeyId, accessKeySecret: keys.secretOf(accessKeyId) }),
};
