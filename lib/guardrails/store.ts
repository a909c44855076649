import { eq } from "drizzle-orm";
import { audit } from "@/lib/audit/audit";
import type { Context } from "@/lib/context";
import type { Db } from "@/lib/db/connection";
import { policies } from "@/lib/db/schema";
import { invalid } from "@/lib/errors";
import { JsonObjectInput, parseInput } from "@/lib/input";
import { diffSpecs } from "@/lib/spec/diff";
import { initialValues, readFields } from "@/lib/spec/read";
import { authorize } from "@/lib/teams/roles";
import { Policy, POLICY_FIELDS } from "./policy";

/** What a stored policy lacks, because it is older or there is none, is off. */
export async function policyOf(db: Db, teamId: string): Promise<Policy> {
  const [row] = await db.select().from(policies).where(eq(policies.teamId, teamId));
  return Policy.parse({ ...initialValues(POLICY_FIELDS), ...row?.policy });
}

export async function getPolicy({ db, actor }: Context): Promise<Policy> {
  authorize(actor, "read");
  return policyOf(db, actor.teamId);
}

export async function savePolicy({ db, actor }: Context, raw: unknown): Promise<void> {
  authorize(actor, "manageTeam");
  const { values, issues } = readFields(POLICY_FIELDS, parseInput(JsonObjectInput, raw));
  if (issues.length > 0) throw invalid(issues);
  const policy = Policy.parse(values);
  await db.transaction(async (tx) => {
    await audit(tx, actor, "team.policy", actor.teamId, {
      changes: diffSpecs(await policyOf(tx, actor.teamId), policy),
    });
    await tx
      .insert(policies)
      .values({ teamId: actor.teamId, policy })
      .onConflictDoUpdate({ target: policies.teamId, set: { policy } });
  });
}
