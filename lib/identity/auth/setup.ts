import { and, eq } from "drizzle-orm";
import * as z from "zod";
import type { Db } from "@/lib/platform/db/connection";
import { setFact } from "@/lib/platform/db/facts";
import { installation } from "@/lib/platform/db/tables";
import { AppError } from "@/lib/platform/errors";
import { DisplayName, Email, NewPassword, parseInput } from "@/lib/platform/input";
import { inTransaction, type Services } from "../core/context";
import { users } from "../tables";
import { createTeam } from "../teams/teams";
import { digest, newCode } from "../core/codes";
import { hashPassword } from "./passwords";
import type { Client } from "./sign-ins";

const SETUP_CODE = "setupCodeHash";

const SetupRequest = z.object({
  code: z.string().trim(),
  name: DisplayName,
  teamName: DisplayName,
  email: Email,
  password: NewPassword,
});

export async function firstAdminId(db: Db): Promise<string | undefined> {
  return (await db.select().from(users).orderBy(users.createdAt).limit(1))[0]?.id;
}

export async function needsSetup(db: Db): Promise<boolean> {
  return (await db.$count(users)) === 0;
}

/** Makes the one-time code for the first admin, and voids any earlier one. */
export async function issueSetupCode(db: Db): Promise<string> {
  const code = newCode();
  await setFact(db, SETUP_CODE, digest(code));
  return code;
}

export async function completeSetup(
  services: Services,
  raw: unknown,
  { address }: Client = {},
): Promise<void> {
  const { code, name, teamName, email, password } = parseInput(SetupRequest, raw);
  return inTransaction(services, async (services) => {
    const spent = await services.db
      .delete(installation)
      .where(and(eq(installation.name, SETUP_CODE), eq(installation.value, digest(code))))
      .returning();
    if (spent.length === 0 || !(await needsSetup(services.db))) throw new AppError("setupCode");
    const id = crypto.randomUUID();
    await services.db.insert(users).values({ id, name, email, passwordHash: await hashPassword(password) });
    await createTeam(services, teamName, id, address);
  });
}
