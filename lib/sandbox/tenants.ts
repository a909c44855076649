import { createHmac, randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { eq } from "drizzle-orm";
import writeFileAtomic from "write-file-atomic";
import type { Db } from "@/lib/platform/db/connection";
import { sandboxTenants } from "./tables";
import { type PoolTable, Tenant } from "./tenant";

export interface SandboxSettings {
  folder: string;
  /** The database replaces the folder when several machines must see one cloud. */
  sharedDb?: Db;
  signingKey: string;
  /** Multiplies every delay; 0 removes them. */
  pace: number;
}

const KEY_ID = /^(?:STS\.)?(SBX[0-9A-F]{20})$/;

/** The Sandbox's accounts. A key's id names its tenant, and its secret is derived, so none is stored. */
export class Tenants {
  private readonly byId = new Map<string, Tenant>();

  constructor(
    private readonly settings: SandboxSettings,
    private readonly pools: PoolTable,
  ) {}

  newKeyId(): string {
    return `SBX${randomBytes(10).toString("hex").toUpperCase()}`;
  }

  secretOf(keyId: string): string {
    return createHmac("sha256", this.settings.signingKey).update(keyId).digest("hex").slice(0, 30);
  }

  /** Use the tenant only inside `withLock`, or it may be stale. */
  find(keyId: string): Tenant | undefined {
    const id = KEY_ID.exec(keyId)?.[1];
    if (!id) return undefined;
    const tenant = this.byId.get(id) ?? this.open(id);
    this.byId.set(id, tenant);
    return tenant;
  }

  /** Runs one step on a tenant's current data. Machines that share a database take turns. */
  async withLock<T>(tenant: Tenant | undefined, step: () => T): Promise<T> {
    const { sharedDb } = this.settings;
    if (!sharedDb || !tenant) return step();
    const { id } = tenant;
    const outcome = await sharedDb.transaction(async (tx) => {
      await tx.insert(sandboxTenants).values({ id, content: "" }).onConflictDoNothing();
      const [row] = await tx.select().from(sandboxTenants).where(eq(sandboxTenants.id, id)).for("update");
      tenant.load(row?.content ?? "");
      // A step that throws may have consumed a fault, so its changes are stored too.
      const [settled] = await Promise.allSettled([(async () => step())()]);
      if (tenant.content !== row?.content)
        await tx.update(sandboxTenants).set({ content: tenant.content }).where(eq(sandboxTenants.id, id));
      return settled;
    });
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  }

  private open(id: string): Tenant {
    if (this.settings.sharedDb) return new Tenant(id, this.pools, () => {});
    const file = join(this.settings.folder, `${id}.json`);
    const tenant = new Tenant(id, this.pools, (content) =>
      writeFileAtomic.sync(file, content, { fsync: false }),
    );
    if (existsSync(file)) tenant.load(readFileSync(file, "utf8"));
    return tenant;
  }
}
