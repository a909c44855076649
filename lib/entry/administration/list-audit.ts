import { and, desc, eq, gte, inArray, lt, lte, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import * as z from "zod";
import { NoInput, operation } from "@/lib/identity/core/operation";
import { accounts, auditEntries, users } from "@/lib/identity/tables";
import { given, iso } from "@/lib/platform/db/rows";
import { Moment, TypedText } from "@/lib/platform/input";
import { cursorPage, type CursorPage, PageLimit } from "@/lib/platform/paging";
import { deployments, runs } from "@/lib/provisioning/tables";

export interface AuditView extends Pick<
  typeof auditEntries.$inferSelect,
  "action" | "address" | "token" | "targetId" | "details"
> {
  id: string;
  at: string;
  /** Null when Slipway itself acted. */
  user: { name: string; email: string } | null;
  target: string | null;
}

export const listAudit = operation({
  route: "GET /audit",
  summary: "Read the audit trail, newest first",
  query: "audit",
  permission: "manageTeam",
  input: z.object({
    /** An action such as `run.confirm`, or its first word. */
    action: TypedText.max(60).optional(),
    userId: z.uuid().optional(),
    /** Part of the name of what was acted on. */
    search: TypedText.toLowerCase().max(200).optional(),
    from: Moment.optional(),
    to: Moment.optional(),
    cursor: z
      .string()
      .regex(/^\d{1,15}$/)
      .optional(),
    limit: PageLimit,
  }),
  async run({ db, actor }, request): Promise<CursorPage<AuditView>> {
    const { id, at, action, address, token, targetId, details } = auditEntries;
    const person = alias(users, "person");
    const target = sql<
      string | null
    >`coalesce(${deployments.name} || coalesce(' #' || ${runs.number}, ''), ${person.email}, ${accounts.name}, ${details} ->> 'name', ${details} ->> 'email')`;
    const rows = await db
      .select({
        ...{ id: sql<string>`${id}::text`, at: iso(at), action, address, token, targetId, details, target },
        user: { name: users.name, email: users.email },
      })
      .from(auditEntries)
      .leftJoin(users, eq(users.id, auditEntries.userId))
      .leftJoin(person, eq(person.id, targetId))
      .leftJoin(accounts, eq(accounts.id, targetId))
      .leftJoin(runs, eq(runs.id, targetId))
      .leftJoin(deployments, eq(deployments.id, sql`coalesce(${runs.deploymentId}, ${targetId})`))
      .where(
        and(
          eq(auditEntries.teamId, actor.teamId),
          given(request.action, (text) => sql`starts_with(${action}, ${text})`),
          given(request.userId, (userId) => eq(auditEntries.userId, userId)),
          given(request.search, (text) => sql`strpos(lower(${target}), ${text}) > 0`),
          given(request.from, (time) => gte(at, new Date(time))),
          given(request.to, (time) => lte(at, new Date(time))),
          given(request.cursor, (cursor) => lt(id, Number(cursor))),
        ),
      )
      .orderBy(desc(id))
      .limit(request.limit + 1);
    return cursorPage(rows, request.limit);
  },
});

/** Everyone who is in the trail, whether or not they are still in the team. */
export const listAuditPeople = operation({
  query: "auditPeople",
  permission: "manageTeam",
  input: NoInput,
  async run({ db, actor }): Promise<{ id: string; name: string }[]> {
    const acted = db
      .select({ id: auditEntries.userId })
      .from(auditEntries)
      .where(eq(auditEntries.teamId, actor.teamId));
    return db
      .select({ id: users.id, name: users.name })
      .from(users)
      .where(inArray(users.id, acted))
      .orderBy(users.name);
  },
});
