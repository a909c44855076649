import type { JsonObject } from "@/lib/platform/json";
import type { EngineCredentials, ConnectOptions } from "../driver";
import { connectAlibaba } from "./api";
import { alibaba, AlibabaCredentials } from "./profile";
import { openRoleProfile } from "./role-profile";
import { type AssumeRole, longestSession } from "./role-session";

/** A run must never fall back on the role of the machine that Slipway runs on. */
const NO_METADATA = { ALIBABA_CLOUD_ECS_METADATA_DISABLED: "true" };

export async function engineCredentials(
  credentials: JsonObject,
  options: ConnectOptions,
  log: (text: string) => void,
): Promise<EngineCredentials> {
  const parsed = AlibabaCredentials.parse(credentials);
  const asRole =
    (roleArn: string): AssumeRole =>
    (seconds) =>
      connectAlibaba(parsed, options).assumeRole(roleArn, alibaba.defaultRegion(credentials), seconds);

  if (parsed.identity === "server") {
    const { env, close } = await openRoleProfile(asRole(parsed.roleArn), log);
    return { env: { ...env, ...NO_METADATA }, close };
  }
  const env = {
    ALIBABA_CLOUD_ACCESS_KEY_ID: parsed.accessKeyId,
    ALIBABA_CLOUD_ACCESS_KEY_SECRET: parsed.accessKeySecret.trim(),
    ...NO_METADATA,
  };
  if (!parsed.roleArn) return { env };
  // The session's length is no provider input: those are stored in state, and the role's limit can change.
  const { seconds } = await longestSession(asRole(parsed.roleArn), log);
  return { env: { ...env, ALICLOUD_ASSUME_ROLE_SESSION_EXPIRATION: String(seconds) } };
}
