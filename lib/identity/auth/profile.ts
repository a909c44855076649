import { eq } from "drizzle-orm";
import * as z from "zod";
import { rowWhere } from "@/lib/platform/db/rows";
import { found } from "@/lib/platform/errors";
import { DisplayName } from "@/lib/platform/input";
import { LOCALES } from "@/lib/platform/locales";
import { auditInEveryTeam } from "../audit/audit";
import { NoInput, operation } from "../core/operation";
import { users } from "../tables";

export interface Profile {
  name: string;
  wantsEmail: boolean;
  hasPassword: boolean;
  emailWorks: boolean;
}

export const getProfile = operation({
  permission: "self",
  input: NoInput,
  async run({ db, actor, settings }): Promise<Profile> {
    const user = await rowWhere(db, users, eq(users.id, actor.userId));
    const { name, wantsEmail, passwordHash } = found(user);
    return {
      name,
      wantsEmail,
      hasPassword: passwordHash !== null,
      emailWorks: settings.SLIPWAY_SMTP_URL !== undefined,
    };
  },
});

export const updateProfile = operation({
  permission: "self",
  input: z.object({ name: DisplayName, locale: z.enum(LOCALES), wantsEmail: z.boolean() }).partial(),
  atomic: true,
  async run({ db, actor }, changes): Promise<void> {
    await db
      .update(users)
      .set({ id: actor.userId, ...changes })
      .where(eq(users.id, actor.userId));
    if (changes.name) await auditInEveryTeam(db, actor, "user.rename", { name: changes.name });
  },
});
