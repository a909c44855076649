import { eq, isNotNull, isNull } from "drizzle-orm";
import { CLOUD_PROFILES } from "@/lib/clouds/registry";
import type { Access } from "@/lib/clouds/types";
import type { Db } from "@/lib/platform/db/connection";
import { rowsWhere } from "@/lib/platform/db/rows";
import type { JsonObject } from "@/lib/platform/json";
import { mapSecrets } from "@/lib/spec/secrets";
import { audit } from "../audit/audit";
import type { Context } from "../core/context";
import { type Account, accounts } from "../tables";
import { sealCredentials } from "./access";

export function publicDetails({ cloud, credentials }: Access): JsonObject {
  return mapSecrets(CLOUD_PROFILES[cloud].credentialFields(credentials), credentials, () => undefined);
}

export async function insertAccount(
  { db, actor, vault }: Context,
  name: string,
  access: Access,
  cloudAccountId: string,
): Promise<string> {
  const id = crypto.randomUUID();
  const { cloud, sandbox, credentials } = access;
  await db.insert(accounts).values({
    id,
    teamId: actor.teamId,
    name,
    cloud,
    sandbox,
    cloudAccountId,
    details: publicDetails(access),
    sealedCredentials: sealCredentials(vault, id, credentials),
  });
  await audit(db, actor, "account.add", id, { name, cloud, sandbox, cloudAccountId });
  return id;
}

export function sampleAccounts(db: Db, teamId: string): Promise<Account[]> {
  return rowsWhere(
    db,
    accounts,
    eq(accounts.teamId, teamId),
    isNotNull(accounts.sample),
    isNull(accounts.removedAt),
  );
}
