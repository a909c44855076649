import { eq } from "drizzle-orm";
import * as z from "zod";
import { auditInEveryTeam } from "@/lib/audit/audit";
import type { Context } from "@/lib/context";
import { users } from "@/lib/db/schema";
import { found } from "@/lib/errors";
import { DisplayName, parseInput } from "@/lib/input";
import { LOCALES } from "@/lib/locales";
import { authorize } from "@/lib/teams/roles";

const ProfileRequest = z
  .object({ name: DisplayName, locale: z.enum(LOCALES), wantsEmail: z.boolean() })
  .partial();

export interface Profile {
  name: string;
  wantsEmail: boolean;
  hasPassword: boolean;
  emailWorks: boolean;
}

export async function getProfile({ db, actor, settings }: Context): Promise<Profile> {
  authorize(actor, "self");
  const [user] = await db.select().from(users).where(eq(users.id, actor.userId));
  const { name, wantsEmail, passwordHash } = found(user);
  return {
    name,
    wantsEmail,
    hasPassword: passwordHash !== null,
    emailWorks: settings.SLIPWAY_SMTP_URL !== undefined,
  };
}

export async function updateProfile({ db, actor }: Context, raw: unknown): Promise<void> {
  authorize(actor, "self");
  const changes = parseInput(ProfileRequest, raw);
  await db.transaction(async (tx) => {
    await tx
      .update(users)
      .set({ id: actor.userId, ...changes })
      .where(eq(users.id, actor.userId));
    if (changes.name) await auditInEveryTeam(tx, actor, "user.rename", { name: changes.name });
  });
}
