import { sql, type SQL } from "drizzle-orm";
import { type DayRange, eachDay } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";

const NIL_UUID = "00000000-0000-0000-0000-000000000000";
const MAX_UUID = "ffffffff-ffff-ffff-ffff-ffffffffffff";

/** The embedded database runs one query at a time, so each is kept short. */
const DEPLOYMENT_DAYS_AT_ONCE = 4000;

/** Splits the team's spend into conditions on `s.deployment_id`, each of which is small enough for one query. */
export async function slicesOf(
  db: Db,
  teamId: string,
  range: DayRange & { deploymentId?: string },
): Promise<SQL[]> {
  const size = Math.ceil(DEPLOYMENT_DAYS_AT_ONCE / eachDay(range).length);
  const rows = range.deploymentId
    ? []
    : await db
        .select({ id: sql<string>`id` })
        .from(
          sql`(select id, row_number() over (order by id) - 1 as position from deployments where team_id = ${teamId}) numbered`,
        )
        .where(sql`position % ${size} = 0`)
        .orderBy(sql`id`);
  if (rows.length <= 1) return [sql`true`];
  // Bounds on both sides tell the planner that the slice is narrow.
  const edges = [NIL_UUID, ...rows.slice(1).map(({ id }) => id), MAX_UUID];
  return [
    sql`s.deployment_id is null`,
    ...edges
      .slice(1)
      .map((end, index) => sql`s.deployment_id >= ${edges[index]}::uuid and s.deployment_id < ${end}::uuid`),
  ];
}
