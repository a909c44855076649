import { eq } from "drizzle-orm";
import * as z from "zod";
import { audit } from "@/lib/identity/audit/audit";
import { NoInput, operation } from "@/lib/identity/core/operation";
import { lockTeam } from "@/lib/identity/teams/members";
import type { Db } from "@/lib/platform/db/connection";
import { invalid } from "@/lib/platform/errors";
import { JsonObjectInput } from "@/lib/platform/input";
import { objectOrEmpty } from "@/lib/platform/json";
import { diffSpecs } from "@/lib/spec/diff";
import { mergeOrRefuse } from "@/lib/spec/merge";
import { initialValues, readFields } from "@/lib/spec/read";
import { GUARDRAILS, Policy, POLICY_FIELDS } from "../core/policy";
import { lockDeployment, updateDeployment } from "../store/deployments";
import { recordChange } from "../store/notify";
import { policies } from "../tables";

/** A rule is off if the stored policy lacks it, or if the team has stored none. */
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
  documentedInput: Policy.partial().extend({
    basedOn: Policy.optional().describe("The policy as you read it. What others have changed since is kept"),
  }),
  atomic: true,
  async run({ db, actor }, { basedOn, ...typed }): Promise<Policy> {
    const { values, issues } = readFields(POLICY_FIELDS, typed);
    if (issues.length > 0) throw invalid(issues);
    await lockTeam(db, actor.teamId);
    const present = await policyOf(db, actor.teamId);
    const policy = Policy.parse(
      basedOn ? mergeOrRefuse(POLICY_FIELDS, objectOrEmpty(basedOn), values, present) : values,
    );

    await audit(db, actor, "team.policy", actor.teamId, {
      changes: diffSpecs(present, policy),
    });
    await db
      .insert(policies)
      .values({ teamId: actor.teamId, policy })
      .onConflictDoUpdate({ target: policies.teamId, set: { policy } });
    return policy;
  },
});

export const exemptDeployment = operation({
  route: "PUT /deployments/{deploymentId}/exemption",
  summary: "Exempt a deployment from guardrails; with none, the exemption ends",
  permission: "manageTeam",
  input: z
    .object({
      deploymentId: z.string(),
      guardrails: z.array(z.enum(GUARDRAILS)).max(20),
      reason: z.string().trim().max(500).default(""),
    })
    .refine(({ guardrails, reason }) => guardrails.length === 0 || reason, {
      path: ["reason"],
      error: "required",
    }),
  atomic: true,
  async run(ctx, { deploymentId, ...exemption }): Promise<void> {
    const deployment = await lockDeployment(ctx, deploymentId);
    await updateDeployment(ctx.db, deployment.id, {
      exemption: exemption.guardrails.length > 0 ? exemption : null,
    });
    await recordChange(ctx, deployment, "deployment.exempt", exemption);
  },
});
