import { can } from "@/lib/identity/core/roles";
import { roleOf } from "@/lib/identity/teams/members";
import type { Db } from "@/lib/platform/db/connection";
import type { Deployment } from "@/lib/provisioning/tables";

/** A schedule acts for whoever set it, for as long as they keep the role that they set it with. */
export async function isScheduleOrphaned(db: Db, { teamId, schedule }: Deployment): Promise<boolean> {
  if (!schedule) return false;
  const role = await roleOf(db, teamId, schedule.setBy);
  return !role || !can(role, schedule.approved ? "manageTeam" : "deploy");
}
