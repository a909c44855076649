import { onCloudCode } from "../calls";
import { ROLE_SECONDS, type RoleKey } from "./api";

/** The provider keeps one key for the whole of a wait for an ACK cluster, which can take 90 minutes. */
const LONG_SECONDS = 7200;

export type AssumeRole = (seconds: number) => Promise<RoleKey>;

/** A role allows sessions of one hour, unless its owner has raised that. */
export async function longestSession(
  assumeRole: AssumeRole,
  log: (text: string) => void,
): Promise<{ key: RoleKey; seconds: number }> {
  const long = await assumeRole(LONG_SECONDS).catch(
    onCloudCode(["InvalidParameter.DurationSeconds"], undefined),
  );
  if (long) return { key: long, seconds: LONG_SECONDS };
  const key = await assumeRole(ROLE_SECONDS);
  log(
    "The role gave a session of only one hour, which a long wait for an ACK cluster can outlast. Let it allow two.",
  );
  return { key, seconds: ROLE_SECONDS };
}
