import { addHours } from "date-fns";
import { and, eq, isNotNull, ne } from "drizzle-orm";
import { attempt } from "es-toolkit";
import * as z from "zod";
import type { Db } from "@/lib/platform/db/connection";
import { rateLimiter, throttle } from "@/lib/platform/db/rate-limit";
import { rowsWhere, rowWhere } from "@/lib/platform/db/rows";
import { AppError, found, invalid } from "@/lib/platform/errors";
import { Email, NewPassword, parseInput } from "@/lib/platform/input";
import type { Settings } from "@/lib/platform/settings";
import type { Vault } from "@/lib/platform/vault";
import { audit, auditInEveryTeam } from "../audit/audit";
import { inTransaction, type Services } from "../core/context";
import { Id, operation } from "../core/operation";
import type { Actor } from "../core/roles";
import { type Mailed, mailLink } from "../notifications/mail";
import { identities, members, signIns, users } from "../tables";
import { confirmedRoleOf } from "../teams/groups";
import { teamMember } from "../teams/members";
import { digest, linkWithCode } from "../core/codes";
import { forgetFailures, hashPassword, isRightPassword } from "./passwords";
import { type Client, endSignIns } from "./sign-ins";

import { endTokens } from "./tokens";

const RESET_HOURS = 24;
const RESET_OWNER = "password-reset";

const ResetRequest = z.object({ code: z.string().max(2000), password: NewPassword });
/** A reset link carries this. Without `adminId`, it came from the command line or the sign-in page. */
const Grant = z.object({ email: z.string(), at: z.number(), adminId: z.string().optional() });

async function storePassword(
  services: Services,
  by: Pick<Actor, "userId" | "address" | "signInId">,
  passwordHash: string,
): Promise<void> {
  await services.db
    .update(users)
    .set({ passwordHash, passwordChangedAt: new Date() })
    .where(eq(users.id, by.userId));
  await auditInEveryTeam(services.db, by, "user.password");
  await endSignIns(
    services,
    and(eq(signIns.userId, by.userId), by.signInId ? ne(signIns.id, by.signInId) : undefined),
    by.address,
  );
}

/** Changing a password also ends the person's other sign-ins. */
export const changePassword = operation({
  permission: "self",
  input: z.object({
    current: z.string().max(200),
    password: NewPassword,
    revokeTokens: z.boolean().default(true),
  }),
  async run(ctx, { current, password, revokeTokens }): Promise<void> {
    const { db, actor } = ctx;
    const user = await rowWhere(db, users, eq(users.id, actor.userId));
    if (!(await isRightPassword(db, { email: found(user).email, password: current, address: actor.address })))
      throw invalid([{ path: "current", code: "notYourPassword" }]);
    const hash = await hashPassword(password);
    await inTransaction(ctx, async (ctx) => {
      await storePassword(ctx, actor, hash);
      if (revokeTokens) await endTokens(ctx, actor);
    });
  },
});

/** A link needs only the key, so the command line can make one while a server holds the database. */
export function resetLink(vault: Vault, settings: Settings, email: string, adminId?: string): string {
  const sealed = vault.seal(JSON.stringify({ email, at: Date.now(), adminId }), RESET_OWNER);
  return linkWithCode(settings, "/reset", Buffer.from(sealed).toString("base64url"));
}

/** A reset link opens all of a person's teams, so the admin must run each. Single sign-on could add more, so it rules a link out. */
async function mayReset(db: Db, adminId: string, userId: string): Promise<boolean> {
  const theirs = await rowsWhere(db, members, eq(members.userId, userId));
  const roles = await Promise.all(theirs.map(({ teamId }) => confirmedRoleOf(db, teamId, adminId)));
  return (
    roles.length > 0 &&
    roles.every((role) => role === "admin") &&
    (await db.$count(identities, eq(identities.userId, userId))) === 0
  );
}

export const issuePasswordReset = operation({
  route: "POST /members/{userId}/reset",
  summary: "Issue a link that sets a member's password",
  permission: "manageTeam",
  input: Id,
  secret: true,
  async run(ctx, userId): Promise<{ link: string } & Mailed> {
    const { db, actor } = ctx;
    const { id, email } = await teamMember(db, actor.teamId, userId);
    if (!(await mayReset(db, actor.userId, id))) throw new AppError("cannotReset");
    await audit(db, actor, "member.reset", id, { email });
    const link = resetLink(ctx.vault, ctx.settings, email, actor.userId);
    const user = await rowWhere(db, users, eq(users.id, id));
    return { link, ...(await mailLink(ctx.settings, found(user), "reset", link)) };
  },
});

/** The answer is the same, and as quick, whether or not the address has an account. */
export async function requestPasswordReset(
  { db, vault, settings, log }: Services,
  raw: unknown,
  { address = "" }: Client,
): Promise<void> {
  const { email } = parseInput(z.object({ email: Email }), raw);
  if (!settings.SLIPWAY_SMTP_URL) throw new AppError("noMailServer");
  const hourly = { keyPrefix: "reset", duration: 3600 };
  await throttle(rateLimiter(db, { ...hourly, points: 20 }), digest(`address ${address}`));
  await throttle(rateLimiter(db, { ...hourly, points: 3 }), digest(`email ${email}`));
  // A person without a password gets no link, because a password would bypass single sign-on and its checks.
  const user = await rowWhere(db, users, eq(users.email, email), isNotNull(users.passwordHash));
  if (user)
    void mailLink(settings, user, "reset", resetLink(vault, settings, email)).then(
      ({ mailProblem }) => mailProblem && log.warn(mailProblem, "A password reset could not be mailed"),
    );
}

/** A link works once, because it must be newer than the password. */
export async function resetPassword(
  services: Services,
  raw: unknown,
  { address }: Client,
): Promise<{ email: string }> {
  const { code, password } = parseInput(ResetRequest, raw);
  const [, grant] = attempt(() =>
    Grant.parse(JSON.parse(services.vault.open(Buffer.from(code, "base64url").toString(), RESET_OWNER))),
  );
  if (!grant || addHours(grant.at, RESET_HOURS) < new Date()) throw new AppError("linkSpent");
  const hash = await hashPassword(password);
  await inTransaction(services, async (services) => {
    const [user] = await services.db
      .select()
      .from(users)
      .where(eq(users.email, grant.email))
      .for("no key update");
    if (!user || Number(user.passwordChangedAt ?? user.createdAt) > grant.at) throw new AppError("linkSpent");
    if (grant.adminId && !(await mayReset(services.db, grant.adminId, user.id)))
      throw new AppError("linkSpent");
    await storePassword(services, { userId: user.id, address }, hash);
    await endTokens(services, { userId: user.id, address });
    await forgetFailures(services.db, user.email, address);
  });
  return { email: grant.email };
}
