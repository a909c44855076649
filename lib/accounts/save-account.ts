import { eq } from "drizzle-orm";
import { pickBy } from "es-toolkit";
import * as z from "zod";
import { audit } from "@/lib/audit/audit";
import { CLOUD_PROFILES } from "@/lib/clouds/credentials";
import { type Access, CLOUD_IDS, type CloudId } from "@/lib/clouds/types";
import type { Context } from "@/lib/context";
import { nameTaken } from "@/lib/db/conflicts";
import { accounts } from "@/lib/db/schema";
import { AppError, invalid, isAppError } from "@/lib/errors";
import { DisplayName, JsonObjectInput, parseInput } from "@/lib/input";
import type { JsonObject } from "@/lib/json";
import { readFields } from "@/lib/spec/read";
import { authorize } from "@/lib/teams/roles";
import { sealCredentials, teamAccount } from "./access";
import { insertAccount, publicDetails } from "./store";

export const AddRequest = z.object({
  name: DisplayName,
  cloud: z.enum(CLOUD_IDS),
  credentials: JsonObjectInput,
});
export const KeyRequest = z.object({ accountId: z.string(), credentials: JsonObjectInput });

/** Credentials are saved only after the cloud has said whose they are. */
async function verify(
  ctx: Context,
  cloud: CloudId,
  typed: JsonObject,
): Promise<{ access: Access; cloudAccountId: string }> {
  const { values, issues } = readFields(CLOUD_PROFILES[cloud].credentialFields, typed);
  if (issues.length > 0) throw invalid(issues);
  const access: Access = { cloud, sandbox: false, credentials: values };
  try {
    return { access, cloudAccountId: await ctx.clouds.identify(access) };
  } catch (error) {
    if (!isAppError(error) || error.problem.params?.code === "Unreachable") throw error;
    throw new AppError("credentialsRejected", { params: error.problem.params });
  }
}

export async function addAccount(ctx: Context, raw: unknown): Promise<{ accountId: string }> {
  authorize(ctx.actor, "manageAccounts");
  const { name, cloud, credentials } = parseInput(AddRequest, raw);
  const { access, cloudAccountId } = await verify(ctx, cloud, credentials);
  const accountId = await ctx.db
    .transaction((tx) => insertAccount(ctx, tx, name, access, cloudAccountId))
    .catch(nameTaken("accounts_name"));
  return { accountId };
}

/** The new key must open the same cloud account, or every deployment in it would seem to have vanished. */
export async function replaceAccountKey(ctx: Context, raw: unknown): Promise<void> {
  authorize(ctx.actor, "manageAccounts");
  const { accountId, credentials } = parseInput(KeyRequest, raw);
  const account = await teamAccount(ctx.db, ctx.actor.teamId, accountId);
  if (account.sandbox) throw new AppError("notFound");
  const fields = CLOUD_PROFILES[account.cloud].credentialFields;
  const key = pickBy(credentials, (_value, name) => fields[name]?.change !== "replace");
  const { access, cloudAccountId } = await verify(ctx, account.cloud, { ...account.details, ...key });
  if (cloudAccountId !== account.cloudAccountId) {
    throw new AppError("otherCloudAccount", {
      params: { found: cloudAccountId, expected: account.cloudAccountId },
    });
  }
  await ctx.db.transaction(async (tx) => {
    const sealedCredentials = sealCredentials(ctx.vault, account.id, access.credentials);
    const details = publicDetails(access);
    await tx
      .update(accounts)
      .set({ sealedCredentials, details, checkedAt: new Date() })
      .where(eq(accounts.id, account.id));
    await audit(tx, ctx.actor, "account.update", account.id, details);
  });
}
