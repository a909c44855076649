import { drizzle } from "drizzle-orm/node-postgres";
import pRetry from "p-retry";
import pg from "pg";
import type { Connection } from "./connection";

export const APPLICATION_NAME = "slipway";
const START_LOCK = 7_547_929;

export function executeOn(pool: pg.Pool): Connection["execute"] {
  return async (text, values) => [await pool.query(text, values)].flat().at(-1) ?? { rows: [] };
}

export async function openPostgres(connectionString: string): Promise<Connection> {
  const options = {
    connectionString,
    application_name: APPLICATION_NAME,
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  };
  const pool = new pg.Pool({ ...options, max: 16 });
  // A lost connection fails its queries. Without a listener, its error event would also end the process.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  await pool.query("select 1");
  const closing = new AbortController();

  return {
    db: drizzle({ client: pool, casing: "snake_case" }),
    execute: executeOn(pool),
    ping: () => pool.query("select 1"),
    async listen(channel, onPayload, onGap) {
      async function connect(): Promise<void> {
        const client = new pg.Client(options).on("error", () => {});
        await client.connect();
        const end = (): void => void client.end();
        closing.signal.addEventListener("abort", end);
        client
          .on("notification", ({ payload = "" }) => onPayload(payload))
          .on("end", () => {
            closing.signal.removeEventListener("abort", end);
            pRetry(connect, { retries: Infinity, maxTimeout: 3000, signal: closing.signal }).then(
              onGap,
              () => {},
            );
          });
        await client.query(`listen ${channel}`);
      }
      await connect();
    },
    async exclusively(work) {
      const client = await pool.connect();
      try {
        await client.query("select pg_advisory_lock($1)", [START_LOCK]);
        return await work();
      } finally {
        client.release(true);
      }
    },
    close() {
      closing.abort();
      return pool.end();
    },
  };
}
