import { eq } from "drizzle-orm";
import type { Db } from "./connection";
import { installation } from "./tables";

export async function factOf(db: Db, name: string): Promise<string | undefined> {
  return (await db.select().from(installation).where(eq(installation.name, name)))[0]?.value;
}

export async function setFact(db: Db, name: string, value: string): Promise<void> {
  await db
    .insert(installation)
    .values({ name, value })
    .onConflictDoUpdate({ target: installation.name, set: { value } });
}
