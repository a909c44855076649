import { and, eq } from "drizzle-orm";
import { rowWhere } from "@/lib/platform/db/rows";
import { AppError } from "@/lib/platform/errors";
import { Email } from "@/lib/platform/input";
import { inTransaction, type Services } from "../core/context";
import type { SsoProvider } from "../core/role-names";
import { identities, invitations, members, signIns, users } from "../tables";
import { followGroups } from "../teams/groups";
import { acceptInvitations } from "./invitations";
import { firstAdminId } from "./setup";
import { type Client, endSignIns, startSignIn } from "./sign-ins";
import { endTokens } from "./tokens";

export interface SsoProfile {
  provider: SsoProvider;
  subject: string;
  /** The email is absent unless the provider has verified it. */
  email: string | undefined;
  name: string | undefined;
  groups: string[];
}

async function linkIdentity(services: Services, profile: SsoProfile, email: string): Promise<string> {
  const { db } = services;
  const { provider, subject, name } = profile;
  const known = await rowWhere(db, users, eq(users.email, email));
  const userId = known?.id ?? crypto.randomUUID();
  if (!known)
    await db.insert(users).values({ id: userId, email, name: (name?.trim() || email).slice(0, 80) });
  // This user is linked to another subject at the provider, so the address has passed to another person.
  if (await db.$count(identities, and(eq(identities.userId, userId), eq(identities.provider, provider))))
    throw new AppError("otherIdentity");
  await db.insert(identities).values({ provider, subject, userId });
  // Any team's admin can create an account for any address by inviting it. That password must not open the teams that groups give.
  if (known?.passwordHash && known.id !== (await firstAdminId(db))) {
    await db
      .update(users)
      .set({ passwordHash: null, passwordChangedAt: new Date() })
      .where(eq(users.id, userId));
    await endTokens(services, { userId });
    await endSignIns(services, eq(signIns.userId, userId));
  }
  return userId;
}

/** Returns the id of a new sign-in. */
export async function signInWithProvider(
  services: Services,
  profile: SsoProfile,
  client: Client,
): Promise<string> {
  const { provider, subject } = profile;
  const email = Email.safeParse(profile.email).data;
  const id = await inTransaction(services, async (services) => {
    const identity = await rowWhere(
      services.db,
      identities,
      eq(identities.provider, provider),
      eq(identities.subject, subject),
    );
    const userId = identity?.userId ?? (email && (await linkIdentity(services, profile, email)));
    if (!userId) throw new AppError("unverifiedEmail");
    if (email) await acceptInvitations(services.db, eq(invitations.email, email), { userId, ...client });
    await followGroups(services, { userId, ...client }, provider, profile.groups);
    // Throwing would roll back. That is right for a stranger, but a known person's lost memberships must be committed.
    if (identity && !(await services.db.$count(members, eq(members.userId, userId)))) return undefined;
    return startSignIn(services.db, userId, provider, client);
  });
  if (!id) throw new AppError("noTeam");
  return id;
}
