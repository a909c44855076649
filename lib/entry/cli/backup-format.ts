import * as z from "zod";

export const BACKUP_FORMAT = 1;

/** A backup is gzipped JSON lines: a header, then rows in the order of their references, then stacks. */
export const BackupHeader = z.object({ slipwayBackup: z.int(), schema: z.int(), key: z.string().optional() });

export const BackupEntry = z.union([
  /** `rows` is JSON as text, so that no decimal passes through a float. */
  z.object({ table: z.string(), rows: z.string() }),
  z.object({ stack: z.uuid(), checkpoint: z.string() }),
  z.object({ tenant: z.string().regex(/^\w+$/), content: z.string() }),
]);
export type BackupEntry = z.infer<typeof BackupEntry>;

/** A backup is written in a scratch folder, which is named after it with this suffix. */
export const UNFINISHED = ".partial";
