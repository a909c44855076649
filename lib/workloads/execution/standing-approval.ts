import { asSystem, type Context, type Services } from "@/lib/identity/core/context";
import { roleOf } from "@/lib/identity/teams/members";
import { passGate } from "@/lib/provisioning/gate/gate";
import type { Deployment } from "@/lib/provisioning/tables";
import { describeAction, type GatedAction, recordAction } from "../actions/action";

/** Slipway goes on with what a person asked for, under the rules of that person's present role. */
export async function onBehalfOf(services: Services, teamId: string, userId: string): Promise<Context> {
  const ctx = asSystem(services, teamId, userId);
  return { ...ctx, actor: { ...ctx.actor, role: (await roleOf(services.db, teamId, userId)) ?? "viewer" } };
}

/** Takes an action through the gate that was approved earlier, as part of a larger one. With `nameTyped`, its protection was too. */
export function actOnStandingApproval(
  ctx: Context,
  { id, name }: Deployment,
  action: GatedAction,
  { nameTyped }: { nameTyped: boolean },
): Promise<unknown> {
  return passGate(ctx, id, {
    typedName: nameTyped ? name : "",
    async describe(ctx, deployment) {
      const change = await describeAction(ctx, deployment, action);
      return { ...change, standing: change.after };
    },
    record: (ctx, deployment) => recordAction(ctx, deployment, action),
  });
}
