import { eq, sql } from "drizzle-orm";
import { median } from "es-toolkit";
import type { Db } from "@/lib/platform/db/connection";
import { found } from "@/lib/platform/errors";
import { deployments } from "@/lib/provisioning/tables";
import { batchJobs } from "@/lib/workloads/tables";
import { type Installation, withInstallation } from "./installation";
import { interleaved, type Report, timed } from "./report";
const ROUNDS = 100;
const QUERIES = ["", "?user=user3", "?queue=queue1&state=failed", "?state=running"];

/** Jobs of ten users in three queues, a minute apart, each with an hour on one node. Returns the cursor of the middle. */
async function seedJobs(db: Db, deploymentId: string, count: number): Promise<string> {
  await db.execute(sql`
    insert into batch_jobs (deployment_id, cluster_id, number, name, user_name, queue, state, hosts, cores, submitted_at)
    select ${deploymentId}, 'seeded', n, 'job' || n, 'user' || n % 10, 'queue' || n % 3,
      case when n <= 10 then 'running' when n % 7 = 0 then 'failed' else 'finished' end, '["compute1"]', 4, now() - n * interval '1 minute'
    from generate_series(1, ${count}::int) n`);
  await db.execute(
    sql`insert into node_use select deployment_id, id, 'i-1', submitted_at, 1 from batch_jobs`,
  );
  await db.execute(sql`analyze`);
  return found(
    (
      await db
        .select()
        .from(batchJobs)
        .where(eq(batchJobs.number, String(count / 2)))
    )[0],
  ).id;
}

async function readerOf(slipway: Installation, count: number): Promise<() => Promise<number[]>> {
  await slipway.apply(await slipway.planCluster());
  let path = "";
  let cursor = "";
  await slipway.seed(async (db) => {
    const { id } = found((await db.select().from(deployments))[0]);
    path = `/api/v1/deployments/${id}/jobs`;
    cursor = await seedJobs(db, id, count);
  });
  return async () => {
    const times = [];
    for (const query of [...QUERIES, `?cursor=${cursor}`])
      times.push(await timed(async () => (await slipway.fetch(path + query)).arrayBuffer()));
    return times;
  };
}

export function benchJobs(): Promise<Report> {
  return withInstallation((few) =>
    withInstallation(async (many) => {
      const samplesOf = await interleaved(ROUNDS, {
        few: await readerOf(few, 100),
        many: await readerOf(many, 100_000),
      });
      const table = [...QUERIES, "?cursor"].map((query, index) => {
        const [ms = NaN, base = NaN] = (["many", "few"] as const).map((side) =>
          median(samplesOf(side).map((times) => found(times[index]))),
        );
        return { query, "median ms": ms, "against ms": base, ratio: ms / base };
      });
      return { table, figures: { jobs: Math.max(...table.map(({ ratio }) => ratio)) } };
    }),
  );
}
