import { eq } from "drizzle-orm";
import { audit } from "@/lib/identity/audit/audit";
import { NoInput, operation } from "@/lib/identity/core/operation";
import type { Db } from "@/lib/platform/db/connection";
import { invalid } from "@/lib/platform/errors";
import { JsonObjectInput } from "@/lib/platform/input";
import { diffSpecs } from "@/lib/spec/diff";
import { initialValues, readFields } from "@/lib/spec/read";
import { Policy, POLICY_FIELDS } from "../core/policy";
import { policies } from "../tables";

/** What a stored policy lacks, because it is older or there is none, is off. */
export async function policyOf(db: Db, teamId: string): Promise<Policy> {
  const [row] = await db.select().from(policies).where(eq(policies.teamId, teamId));
  return Policy.parse({ ...initialValues(POLICY_FIELDS), ...row?.policy });
}

export const getPolicy = operation({
  route: "GET /policy",
  summary: "Get approvals and guardrails",
  permission: "read",
  input: NoInput,
  async run({ db, actor }): Promise<Policy> {
    return policyOf(db, actor.teamId);
  },
});

export const savePolicy = operation({
  route: "PUT /policy",
  summary: "Set approvals and guardrails; what is left out is off",
  permission: "manageTeam",
  input: JsonObjectInput,
  documentedInput: Policy.partial(),
  atomic: true,
  async run({ db, actor }, typed): Promise<void> {
    const { values, issues } = readFields(POLICY_FIELDS, typed);
    if (issues.length > 0) throw invalid(issues);
    const policy = Policy.parse(values);

    await audit(db, actor, "team.policy", actor.teamId, {
      changes: diffSpecs(await policyOf(db, actor.teamId), policy),
    });
    await db
      .insert(policies)
      .values({ teamId: actor.teamId, policy })
      .onConflictDoUpdate({ target: policies.teamId, set: { policy } });
  },
});
