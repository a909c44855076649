import { and, eq } from "drizzle-orm";
import type { Db } from "@/lib/platform/db/connection";
import { AppError } from "@/lib/platform/errors";
import { Email } from "@/lib/platform/input";
import type { Services } from "../core/context";
import type { SsoProvider } from "../core/role-names";
import { identities, invitations, members, signIns, tokens, users } from "../tables";
import { followGroups } from "../teams/groups";
import { acceptInvitations } from "./invitations";
import { firstAdminId } from "./setup";
import { type Client, endSignIns, startSignIn } from "./sign-ins";

/** What a provider vouches for. */
export interface SsoProfile {
  provider: SsoProvider;
  subject: string;
  /** Absent unless the provider has verified it. */
  email: string | undefined;
  name: string | undefined;
  groups: string[];
}

async function link(
  services: Services,
  tx: Db,
  { provider, subject, name }: SsoProfile,
  email: string,
): Promise<string> {
  const [known] = await tx.select().from(users).where(eq(users.email, email));
  const userId = known?.id ?? crypto.randomUUID();
  if (!known)
    await tx.insert(users).values({ id: userId, email, name: (name?.trim() || email).slice(0, 80) });
  // The address has passed to another person.
  if (await tx.$count(identities, and(eq(identities.userId, userId), eq(identities.provider, provider))))
    throw new AppError("otherIdentity");
  await tx.insert(identities).values({ provider, subject, userId });
  // Any team's admin can make an account for any address by invitation. Its password must not open what the groups will.
  if (known?.passwordHash && known.id !== (await firstAdminId(tx))) {
    await tx
      .update(users)
      .set({ passwordHash: null, passwordChangedAt: new Date() })
      .where(eq(users.id, userId));
    await tx.delete(tokens).where(eq(tokens.userId, userId));
    await endSignIns(services, tx, eq(signIns.userId, userId));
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
  const id = await services.db.transaction(async (tx) => {
    const [identity] = await tx
      .select()
      .from(identities)
      .where(and(eq(identities.provider, provider), eq(identities.subject, subject)));
    const userId = identity?.userId ?? (email && (await link(services, tx, profile, email)));
    if (!userId) throw new AppError("unverifiedEmail");
    if (email) await acceptInvitations(tx, eq(invitations.email, email), { userId, ...client });
    await followGroups(services, tx, { userId, ...client }, provider, profile.groups);
    // A stranger leaves no account behind, but a known person's lost memberships must be committed.
    if (identity && !(await tx.$count(members, eq(members.userId, userId)))) return undefined;
    return startSignIn(tx, userId, provider, client);
  });
  if (!id) throw new AppError("noTeam");
  return id;
}
