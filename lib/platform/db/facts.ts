import { eq } from "drizzle-orm";
import type { Db } from "./connection";
import { rowWhere, upsert } from "./rows";
import { installation } from "./tables";

export async function factOf(db: Db, name: string): Promise<string | undefined> {
  return (await rowWhere(db, installation, eq(installation.name, name)))?.value;
}

export async function setFact(db: Db, name: string, value: string): Promise<void> {
  await upsert(db, installation, [{ name, value }]);
}
