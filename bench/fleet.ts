import { sql } from "drizzle-orm";
import { refreshReports } from "@/lib/monitoring/collection/refresh-reports";
import { dayOf } from "@/lib/platform/calendar";
import type { Db } from "@/lib/platform/db/connection";
import { found } from "@/lib/platform/errors";
import { deployments } from "@/lib/provisioning/tables";

/** Copies the one deployment there is, with a fleet, a bill line a day for a year and two months of estimates. */
export async function multiply(db: Db, count: number): Promise<void> {
  const { id, teamId, accountId, region } = found((await db.select().from(deployments).limit(1))[0]);
  const today = sql`${dayOf(new Date())}::date`;
  const statements = [
    sql`insert into deployments select (jsonb_populate_record(d, jsonb_build_object('id', gen_random_uuid(), 'name', 'copy-' || n, 'created_at', now() - n * interval '1 minute'))).*
        from deployments d, generate_series(2, ${count}::int) n where id = ${id}`,
    sql`insert into fleets (deployment_id, team_id, at, wanted, running, spot, fallbacks, idle, unpriced, sandbox, rates, limits, tags, activity)
        select id, team_id, now(), 3, 3, 2, 0, 0, 0, true, '[{"currency": "CNY", "hourly": "2.652", "saving": "1.1"}]', '{"type-1": "0.5"}', jsonb_build_object('project', left(id::text, 1)), '[]' from deployments`,
    sql`insert into bill_lines (team_id, account_id, day, resource_id, product, one_off, name, currency, sandbox, amount, tags, deployment_id)
        select team_id, account_id, ${today} - n, 'i-' || name, 'ecs', false, name, 'CNY', true, 20 + abs(hashtext(name || n)) % 5000 / 100.0, '{}', id
        from generate_series(364, 0, -1) n, deployments order by n desc, name`,
    sql`insert into daily_usage (team_id, deployment_id, day, sandbox, currency, estimate, saved, hours)
        select team_id, id, ${today} - n, true, 'CNY', 44.5, 26.4, 24 from generate_series(61, 0, -1) n, deployments`,
    sql`insert into spot_markets (account_id, region, instance_type, zone, at, currency, price, on_demand, stock, cpu, memory, gpu)
        select ${accountId}, ${region}, 'type-' || t, 'zone-' || z, now(), 'CNY', 0.3, 1, 'available', 4, 16, 0 from generate_series(1, 10) t, generate_series(1, 4) z`,
    sql`insert into spot_prices (account_id, region, instance_type, zone, at, price)
        select account_id, region, instance_type, zone, now() - n * interval '6 hours', 0.3 + n % 7 / 100.0 from spot_markets, generate_series(0, 1459) n`,
  ];
  for (const statement of statements) await db.execute(statement);
  // What the worker does each day, and after each collection.
  await db.execute(sql`vacuum analyze`);
  await refreshReports(db, teamId);
}
