import { and, desc, eq, gte, inArray, isNull, lt, lte, type SQL, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import * as z from "zod";
import { SLIPWAY } from "@/lib/identity/core/audit-actions";
import { NoInput, operation } from "@/lib/identity/core/operation";
import { accounts, auditEntries, teams, users } from "@/lib/identity/tables";
import { given, iso } from "@/lib/platform/db/rows";
import { Moment, TypedText } from "@/lib/platform/input";
import { cursorPage, type CursorPage, PageLimit } from "@/lib/platform/paging";
import { costCentres, deployments, type Run, runs } from "@/lib/provisioning/tables";

export interface AuditView extends Pick<
  typeof auditEntries.$inferSelect,
  "action" | "address" | "token" | "targetId" | "details"
> {
  id: string;
  at: string;
  /** The user is null when Slipway itself acted. */
  user: { name: string; email: string } | null;
  /** When Slipway took a step of a run, this says what started the run, if no person did. */
  trigger: Run["trigger"];
  target: string;
}

export const listAudit = operation({
  route: "GET /audit",
  summary: "Read the audit trail, newest first",
  permission: "manageTeam",
  input: z.object({
    /** This is an action such as `run.confirm`, or its first word. */
    action: TypedText.max(60).optional(),
    userId: z
      .union([z.uuid(), z.literal(SLIPWAY)])
      .optional()
      .describe("`slipway` finds its own steps"),
    /** The search matches any part of the target's name. */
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
    const detail = (name: string): SQL => sql`${details} ->> ${name}::text`;
    // A budget is named after what it is for. What belongs to the whole team is named after the team.
    const subject = sql`case when starts_with(${action}, 'budget.')
      then coalesce(${detail("deploymentId")}, ${detail("costCentreId")}, ${detail("userId")})::uuid else ${targetId} end`;
    const target = sql<string>`coalesce(${deployments.name} || coalesce(' #' || ${runs.number}, ''), ${person.email},
      ${accounts.name}, ${detail("name")}, ${costCentres.name}, ${detail("email")},
      (${detail("currency")}) || ' → ' || (${detail("into")}), ${teams.name})`;
    const rows = await db
      .select({
        ...{ id: sql<string>`${id}::text`, at: iso(at), action, address, token, targetId, details, target },
        trigger: sql<Run["trigger"]>`case when ${auditEntries.userId} is null then ${runs.trigger} end`,
        user: { name: users.name, email: users.email },
      })
      .from(auditEntries)
      .leftJoin(users, eq(users.id, auditEntries.userId))
      .innerJoin(teams, eq(teams.id, auditEntries.teamId))
      .leftJoin(person, eq(person.id, subject))
      .leftJoin(accounts, eq(accounts.id, targetId))
      .leftJoin(costCentres, eq(costCentres.id, subject))
      .leftJoin(runs, eq(runs.id, targetId))
      .leftJoin(deployments, eq(deployments.id, sql`coalesce(${runs.deploymentId}, ${subject})`))
      .where(
        and(
          eq(auditEntries.teamId, actor.teamId),
          given(request.action, (text) => sql`starts_with(${action}, ${text})`),
          given(request.userId, (userId) =>
            userId === SLIPWAY ? isNull(auditEntries.userId) : eq(auditEntries.userId, userId),
          ),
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

/** Lists everyone who is in the trail, including those who have left the team. */
export const listAuditPeople = operation({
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
