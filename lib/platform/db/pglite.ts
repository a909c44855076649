import { fsyncSync } from "node:fs";
import { PGlite } from "@electric-sql/pglite";
import { NodeFS } from "@electric-sql/pglite/nodefs";
import { without } from "es-toolkit";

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

export function openPglite(folder: string): Promise<PGlite> {
  return PGlite.create({ fs: new SyncedFolder(folder), startParams });
}
