import { fsyncSync } from "node:fs";
import { PGlite } from "@electric-sql/pglite";
import { NodeFS } from "@electric-sql/pglite/nodefs";
import { drizzle } from "drizzle-orm/pglite";
import { without } from "es-toolkit";
import type { Connection } from "./connection";

const startParams = [
  // `-F` turns syncing off.
  ...without(PGlite.defaultStartParams, "-F"),
  // Its `fdatasync`, which PostgreSQL prefers, does nothing.
  ...["-c", "wal_sync_method=fsync"],
  // All of its buffers are resident from the start, and the system caches the files anyway.
  ...["-c", "shared_buffers=32MB"],
];

/** PGlite's own file system takes an `fsync` for done without passing it on. */
class SyncedFolder extends NodeFS {
  override init(...[pg, options]: Parameters<NodeFS["init"]>): ReturnType<NodeFS["init"]> {
    const addSync = ({ NODEFS }: PGlite["Module"]): void => {
      NODEFS.stream_ops.fsync = ({ nfd }: { nfd: number }): number => {
        NODEFS.tryFSOperation(() => fsyncSync(nfd));
        return 0;
      };
    };
    return super.init(pg, { ...options, preRun: [...(options.preRun ?? []), addSync] });
  }
}

export async function openEmbedded(folder: string): Promise<Connection> {
  const client = await PGlite.create({ fs: new SyncedFolder(folder), startParams });
  return {
    db: drizzle({ client, casing: "snake_case" }),
    // Only `exec` takes several statements, and only `query` takes parameters.
    execute: async (text, values) =>
      values?.length ? client.query(text, values) : ((await client.exec(text)).at(-1) ?? { rows: [] }),
    listen: async (channel, onPayload) => void (await client.listen(channel, onPayload)),
    exclusively: (work) => work(),
    close: () => client.close(),
  };
}
