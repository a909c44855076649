import { eq } from "drizzle-orm";
import * as z from "zod";
import { CLOUD_IDS, CLOUD_PROFILES, type CloudId } from "@/lib/clouds/registry";
import type { Access } from "@/lib/clouds/types";
import { AppError, invalid, isAppError } from "@/lib/platform/errors";
import { DisplayName, JsonObjectInput } from "@/lib/platform/input";
import type { JsonObject } from "@/lib/platform/json";
import { readFields } from "@/lib/spec/read";
import { audit } from "../audit/audit";
import { type Context, inTransaction } from "../core/context";
import { operation } from "../core/operation";
import { type Account, accounts } from "../tables";
import { sealCredentials, teamAccount } from "./access";
import { insertAccount, publicDetails } from "./store";

function readCredentials(cloud: CloudId, typed: JsonObject): JsonObject {
  const { values, issues, dropped } = readFields(CLOUD_PROFILES[cloud].credentialFields(typed), typed);
  if (issues.length > 0) throw invalid(issues);
  if (dropped.length > 0) throw invalid(dropped.map((path) => ({ path, code: "needsRole" })));
  return values;
}

/** Credentials are saved only after the cloud has said whose they are. */
async function verify(
  { clouds, actor }: Context,
  cloud: CloudId,
  credentials: JsonObject,
): Promise<{ access: Access; cloudAccountId: string }> {
  const access: Access = { teamId: actor.teamId, cloud, sandbox: false, credentials };
  try {
    return { access, cloudAccountId: await clouds.identify(access) };
  } catch (error) {
    if (!isAppError(error) || error.problem.code !== "cloudError") throw error;
    if (error.problem.params?.code === "Unreachable") throw error;
    throw new AppError("credentialsRejected", { params: error.problem.params });
  }
}

/** Merges a new key into the stored details. The details that the stacks' states record cannot change. */
function withNewKey({ cloud, details }: Account, typed: JsonObject): JsonObject {
  const fields = CLOUD_PROFILES[cloud].credentialFields(details);
  const before = readFields(fields, details).values;
  const after = readFields(fields, { ...details, ...typed }).values;
  const changed = Object.keys(fields).filter(
    (name) => fields[name]?.change === "replace" && before[name] !== after[name],
  );
  if (changed.length > 0) throw invalid(changed.map((path) => ({ path, code: "fixedForAccount" })));
  return readCredentials(cloud, { ...details, ...typed });
}

export const addAccount = operation({
  route: "POST /accounts",
  summary: "Add a cloud account",
  permission: "manageAccounts",
  input: z.object({
    name: DisplayName,
    cloud: z.enum(CLOUD_IDS),
    credentials: JsonObjectInput,
  }),
  async run(ctx, { name, cloud, credentials }): Promise<{ accountId: string }> {
    const { access, cloudAccountId } = await verify(ctx, cloud, readCredentials(cloud, credentials));
    const accountId = await inTransaction(ctx, (ctx) => insertAccount(ctx, name, access, cloudAccountId));
    return { accountId };
  },
});

/** The new key must open the same cloud account, or every deployment in it would seem to have vanished. */
export const replaceAccountKey = operation({
  route: "PUT /accounts/{accountId}/key",
  summary: "Replace an account's key",
  permission: "manageAccounts",
  input: z.object({ accountId: z.string(), credentials: JsonObjectInput }),
  async run(ctx, { accountId, credentials }): Promise<void> {
    const account = await teamAccount(ctx.db, ctx.actor.teamId, accountId);
    if (account.sandbox) throw new AppError("notFound");
    const { access, cloudAccountId } = await verify(ctx, account.cloud, withNewKey(account, credentials));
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
  },
});
