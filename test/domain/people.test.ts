import { addHours } from "date-fns";
import { eq } from "drizzle-orm";
import { describe, expect, test } from "vitest";
import { changePassword, issuePasswordReset, resetPassword } from "@/lib/identity/auth/change-password";
import { acceptInvitation, invite } from "@/lib/identity/auth/invitations";
import { signInWithPassword, viewerOf } from "@/lib/identity/auth/sign-ins";
import { signInWithProvider } from "@/lib/identity/auth/single-sign-on";
import { isStillAllowed } from "@/lib/identity/auth/still-allowed";
import { actorOfToken, createToken } from "@/lib/identity/auth/tokens";
import { tokens, users } from "@/lib/identity/tables";
import { confirmedRoleOf, saveGroupMapping } from "@/lib/identity/teams/groups";
import { changeRole, listMembers } from "@/lib/identity/teams/members";
import { useClock } from "../support/clock";
import { problemOf, useSlipwayWithFakeEngine } from "../support/slipway";

const setNow = useClock(new Date());
const slipway = useSlipwayWithFakeEngine();
const password = "a long test password";
const codeOf = ({ link }) => link.split("#code=")[1];
const newEmail = () => `${crypto.randomUUID()}@example.com`;
const rolesIn = async (team) =>
  Object.fromEntries((await listMembers(team.ctx)).map(({ email, role }) => [email, role]));

async function invited(team, role = "operator", email = newEmail()) {
  await acceptInvitation(
    slipway.services,
    { code: codeOf(await invite(team.ctx, { email, role })), name: "Guest", password },
    {},
  );
  return (await listMembers(team.ctx)).find((member) => member.email === email);
}

test("an invitation works once, and for a known address only with its password", async () => {
  const [one, other] = [await slipway.newTeam(), await slipway.newTeam()];
  const { email } = await invited(one);
  const stale = codeOf(await invite(other.ctx, { email, role: "admin" }));
  const code = codeOf(
    await invite(other.ctx, { email: ` ${email.toUpperCase().replace("@", "＠")} `, role: "viewer" }),
  );
  const accept = (input) => acceptInvitation(slipway.services, input, {});
  expect((await problemOf(accept({ code: stale, password }))).code).toBe("linkSpent");
  expect((await problemOf(accept({ code, name: "Thief", password: "another long password" }))).code).toBe(
    "wrongPassword",
  );
  await accept({ code, password });
  expect((await problemOf(accept({ code, password }))).code).toBe("linkSpent");
  expect([(await rolesIn(one))[email], (await rolesIn(other))[email]]).toEqual(["operator", "viewer"]);
});

test("the last admin cannot leave or step down", async () => {
  const team = await slipway.newTeam();
  expect((await problemOf(changeRole(team.ctx, { userId: team.actor.userId, role: "viewer" }))).code).toBe(
    "lastAdmin",
  );
});

test("an admin's reset link opens no team that the admin does not run", async () => {
  const [one, other] = [await slipway.newTeam(), await slipway.newTeam()];
  const member = await invited(one);
  const code = codeOf(await issuePasswordReset(one.ctx, member.id));
  await invited(other, "admin", member.email);
  expect((await problemOf(issuePasswordReset(one.ctx, member.id))).code).toBe("cannotReset");
  expect((await problemOf(resetPassword(slipway.services, { code, password }, {}))).code).toBe("linkSpent");
});

test("changing a password needs the present one, and ends the other sign-ins", async () => {
  const { db } = slipway.services;
  const { email } = await invited(await slipway.newTeam());
  const [here, there] = [
    await signInWithPassword(db, { email, password }, {}),
    await signInWithPassword(db, { email, password }, {}),
  ];
  const ctx = { ...slipway.services, actor: await viewerOf(db, here) };
  expect((await problemOf(changePassword(ctx, { current: "wrong", password }))).issues[0].code).toBe(
    "notYourPassword",
  );
  await changePassword(ctx, { current: password, password: "another long password" });
  expect([await viewerOf(db, here), await viewerOf(db, there)]).toMatchObject([{ email }, undefined]);
});

test("a reset ends the person's tokens, and so does a change unless they keep them", async () => {
  const { db } = slipway.services;
  const team = await slipway.newTeam();
  const { id: userId, email } = await invited(team);
  const ctx = {
    ...slipway.services,
    actor: await viewerOf(db, await signInWithPassword(db, { email, password }, {})),
  };
  const newToken = async () => (await createToken(ctx, { name: "ci", scopes: [], days: 30 })).secret;
  const works = (secret) => actorOfToken(db, secret).then(Boolean, () => false);
  const others = (await createToken(team.ctx, { name: "ci", scopes: [], days: 30 })).secret;

  const first = await newToken();
  await changePassword(ctx, { current: password, password, revokeTokens: false });
  expect(await works(first)).toBe(true);
  await changePassword(ctx, { current: password, password });
  expect(await works(first)).toBe(false);
  const second = await newToken();
  await resetPassword(
    slipway.services,
    { code: codeOf(await issuePasswordReset(team.ctx, userId)), password },
    {},
  );
  expect([await works(second), await works(others)]).toEqual([false, true]);
});

test("a token ends on its day", async () => {
  const team = await slipway.newTeam();
  const { id, secret } = await createToken(team.ctx, { name: "ci", scopes: [], days: 1 });
  expect((await actorOfToken(team.ctx.db, secret)).token.scopes).toEqual(["read"]);
  await team.ctx.db.update(tokens).set({ expiresAt: new Date() }).where(eq(tokens.id, id));
  expect((await problemOf(actorOfToken(team.ctx.db, secret))).code).toBe("badToken");
});

describe("single sign-on", () => {
  const signIn = (email, groups, subject = email) =>
    signInWithProvider(slipway.services, { provider: "oidc", subject, email, name: "Guest", groups }, {});

  test("memberships follow the groups, and the highest role wins", async () => {
    const [team, email] = [await slipway.newTeam(), newEmail()];
    await saveGroupMapping(team.ctx, { provider: "oidc", name: " Lab ", role: "viewer" });
    await saveGroupMapping(team.ctx, { provider: "oidc", name: "ops", role: "operator" });
    await saveGroupMapping(team.ctx, { provider: "github", name: "lab", role: "admin" });
    expect((await problemOf(signIn(email, ["others"]))).code).toBe("noTeam");
    expect(await team.ctx.db.$count(users, eq(users.email, email))).toBe(0);
    await signIn(email, ["LAB", "ops"]);
    expect((await rolesIn(team))[email]).toBe("operator");
    const earlier = await signIn(email, ["lab"]);
    expect((await rolesIn(team))[email]).toBe("viewer");
    expect((await problemOf(signIn(email, []))).code).toBe("noTeam");
    expect(await viewerOf(team.ctx.db, earlier)).toBeUndefined();
  });

  test("what a group gives lasts a day from the last sign-in, for pages, streams and tokens", async () => {
    const [team, email] = [await slipway.newTeam(), newEmail()];
    const { db } = team.ctx;
    await saveGroupMapping(team.ctx, { provider: "oidc", name: "day", role: "operator" });
    const viewer = await viewerOf(db, await signIn(email, ["day"]));
    const { secret } = await createToken(
      { ...team.ctx, actor: viewer },
      { name: "ci", scopes: [], days: 300 },
    );
    const byToken = await actorOfToken(db, secret);

    setNow(addHours(new Date(), 23));
    expect(await viewerOf(db, viewer.signInId)).toEqual(viewer);
    expect(await isStillAllowed(db, byToken)).toBe(true);
    setNow(addHours(new Date(), 2));
    expect(await viewerOf(db, viewer.signInId)).toBeUndefined();
    expect(await isStillAllowed(db, byToken)).toBe(false);
    expect((await problemOf(actorOfToken(db, secret))).code).toBe("signInAgain");

    await signIn(email, ["day"]);
    expect(await actorOfToken(db, secret)).toEqual(byToken);
    await changeRole(team.ctx, { userId: viewer.userId, role: "operator" });
    setNow(addHours(new Date(), 100));
    expect(await actorOfToken(db, secret)).toEqual(byToken);
  });

  test("a last admin who has lost the group lapses too, and another of the group takes over", async () => {
    const [team, email] = [await slipway.newTeam(), newEmail()];
    const { db } = team.ctx;
    await saveGroupMapping(team.ctx, { provider: "oidc", name: "heads", role: "admin" });
    const viewer = await viewerOf(db, await signIn(email, ["heads"]));
    await changeRole(team.ctx, { userId: team.actor.userId, role: "viewer" });
    setNow(addHours(new Date(), 25));
    expect((await problemOf(signIn(email, []))).code).toBe("signInAgain");
    expect(await confirmedRoleOf(db, viewer.teamId, viewer.userId)).toBeUndefined();
    expect((await viewerOf(db, await signIn(newEmail(), ["heads"]))).role).toBe("admin");
  });

  test("it needs a verified email, and takes over an invited account from its password", async () => {
    const team = await slipway.newTeam();
    const { email } = await invited(team);
    expect((await problemOf(signIn(undefined, ["lab"], "unverified"))).code).toBe("unverifiedEmail");
    await signIn(email, []);
    expect((await rolesIn(team))[email]).toBe("operator");
    expect((await problemOf(signInWithPassword(team.ctx.db, { email, password }, {}))).code).toBe(
      "wrongPassword",
    );
    expect((await problemOf(signIn(email, [], "a successor"))).code).toBe("otherIdentity");
  });
});
