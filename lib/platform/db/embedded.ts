import { once } from "node:events";
import { Duplex } from "node:stream";
import { Worker } from "node:worker_threads";
import { drizzle } from "drizzle-orm/node-postgres";
import pg from "pg";
import { DATABASE_THREAD } from "../paths";
import type { Connection } from "./connection";
import { executeOn } from "./postgres";

const TERMINATE = "X".charCodeAt(0);
/** AuthenticationOk and ReadyForQuery. */
const WELCOME = Buffer.from("R\0\0\0\x08\0\0\0\0Z\0\0\0\x05I", "latin1");

/** What node-postgres takes for its socket. PGlite has one session, which outlives every connection, so the handshake ends here. */
class ThreadSocket extends Duplex {
  // Node takes up to 1,000 messages in a row without looking at its sockets, so each answer waits for the next turn.
  private readonly receive = (answer: Uint8Array): void =>
    void setImmediate(() => this.push(Buffer.from(answer.buffer)));

  constructor(private readonly thread: Worker) {
    super({ read() {} });
    thread.on("message", this.receive);
    this.once("close", () => thread.off("message", this.receive));
  }

  setNoDelay(): void {}
  ref(): void {}
  unref(): void {}
  connect(): void {
    process.nextTick(() => this.emit("connect"));
  }

  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    const request = new Uint8Array(Buffer.concat(chunks.map(({ chunk }) => chunk)));
    // Only the startup message begins with its length instead of a letter.
    if (request[0] === 0) this.push(WELCOME);
    else if (request[0] === TERMINATE) process.nextTick(() => this.destroy());
    else this.thread.postMessage(request);
    done();
  }
}

/** Next would only log the error, and every query would wait for ever. A restart recovers the database. */
function endProcess(cause: unknown): never {
  console.error("The embedded database has stopped, so Slipway stops too.", cause);
  process.exit(1);
}

/** PGlite computes without a pause, so it gets a thread of its own. The same driver speaks to it as to PostgreSQL. */
export async function openEmbedded(folder: string): Promise<Connection> {
  // The thread's objects live for one query, and V8 would still let their space grow to 48 MB.
  const resourceLimits = { maxYoungGenerationSizeMb: 4 };
  const thread = new Worker(DATABASE_THREAD, { workerData: folder, resourceLimits });
  await once(thread, "message");
  thread.on("error", endProcess).on("exit", endProcess);
  const pool = new pg.Pool({
    stream: () => new ThreadSocket(thread),
    ssl: false,
    max: 1,
    idleTimeoutMillis: 0,
    // The pool replaces a connection after an error, but the session would keep its failed transaction.
    onConnect: (client) => client.query("rollback"),
  });
  const listeners = new Map<string, (payload: string) => void>();
  pool.on("connect", (client) =>
    client.on("notification", ({ channel, payload = "" }) => listeners.get(channel)?.(payload)),
  );
  return {
    db: drizzle({ client: pool, casing: "snake_case" }),
    execute: executeOn(pool),
    ping() {
      // Queries wait in line for the one connection, and the success of any of them shows that the database works.
      const own = pool.query("select 1");
      return Promise.race([own, once(pool, "release").then(([error]) => error && own)]);
    },
    async listen(channel, onPayload) {
      listeners.set(channel, onPayload);
      await pool.query(`listen ${channel}`);
    },
    exclusively: (work) => work(),
    async close() {
      // An ending pool would drop the queries that wait in line, so this first waits its turn behind them.
      (await pool.connect()).release();
      await pool.end();
      thread.off("error", endProcess).off("exit", endProcess).postMessage(null);
      await once(thread, "exit");
    },
  };
}
