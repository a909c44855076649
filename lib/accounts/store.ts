import { audit } from "@/lib/audit/audit";
import { CLOUD_PROFILES } from "@/lib/clouds/credentials";
import type { Access } from "@/lib/clouds/types";
import type { Context } from "@/lib/context";
import type { Db } from "@/lib/db/connection";
import { accounts } from "@/lib/db/schema";
import type { JsonObject } from "@/lib/json";
import { mapSecrets } from "@/lib/spec/secrets";
import { sealCredentials } from "./access";

export function publicDetails({ cloud, credentials }: Access): JsonObject {
  return mapSecrets(CLOUD_PROFILES[cloud].credentialFields, credentials, () => undefined);
}

export async function insertAccount(
  { actor, vault }: Context,
  tx: Db,
  name: string,
  access: Access,
  cloudAccountId: string,
): Promise<string> {
  const id = crypto.randomUUID();
  const { cloud, sandbox, credentials } = access;
  await tx.insert(accounts).values({
    id,
    teamId: actor.teamId,
    name,
    cloud,
    sandbox,
    cloudAccountId,
    details: publicDetails(access),
    sealedCredentials: sealCredentials(vault, id, credentials),
  });
  await audit(tx, actor, "account.add", id, { name, cloud, sandbox, cloudAccountId });
  return id;
}
