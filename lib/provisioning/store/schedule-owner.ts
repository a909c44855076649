import { can } from "@/lib/identity/core/roles";
import { roleOf } from "@/lib/identity/teams/members";
import type { Db } from "@/lib/platform/db/connection";
import type { Deployment } from "@/lib/provisioning/tables";
import { includes, relationOf } from "../core/relation";

/** A schedule acts for whoever set it, for as long as they keep the role that they set it with. */
export async function isScheduleOrphaned(db: Db, deployment: Deployment): Promise<boolean> {
  const { teamId, schedule } = deployment;
  if (!schedule) return false;
  const role = await roleOf(db, teamId, schedule.setBy);
  if (!role) return true;
  return schedule.approved
    ? !can(role, "manageTeam")
    : !includes(relationOf({ role, userId: schedule.setBy }, deployment, false), "edit");
}
