import { and, desc, eq, inArray, isNull, type SQL } from "drizzle-orm";
import * as z from "zod";
import type { Context } from "@/lib/context";
import type { Db } from "@/lib/db/connection";
import { olderThan } from "@/lib/db/rows";
import { inbox, type Notification, notifications } from "@/lib/db/schema";
import { parseId, parseInput } from "@/lib/input";
import { LOCALES } from "@/lib/locales";
import { cursorPage, type CursorPage, CursorRequest } from "@/lib/paging";
import { type Actor, authorize } from "@/lib/teams/roles";
import { type Wording, wordingOf } from "./wording";

export const InboxRequest = CursorRequest.extend({
  cursor: z.uuid().optional(),
  locale: z.enum(LOCALES).default("en"),
});
export type InboxRequest = z.input<typeof InboxRequest>;

export interface InboxItem extends Wording, Pick<Notification, "id" | "kind" | "path"> {
  createdAt: string;
  unread: boolean;
}

function ownInbox(db: Db, { userId, teamId }: Actor): SQL | undefined {
  return and(
    eq(inbox.userId, userId),
    inArray(
      inbox.notificationId,
      db.select({ id: notifications.id }).from(notifications).where(eq(notifications.teamId, teamId)),
    ),
  );
}

export async function listInbox({ db, actor }: Context, raw: unknown): Promise<CursorPage<InboxItem>> {
  authorize(actor, "read");
  const { cursor, limit, locale } = parseInput(InboxRequest, raw);
  const rows = await db
    .select()
    .from(inbox)
    .innerJoin(notifications, eq(notifications.id, inbox.notificationId))
    .where(and(ownInbox(db, actor), olderThan(notifications, notifications.createdAt, cursor)))
    .orderBy(desc(notifications.createdAt), desc(notifications.id))
    .limit(limit + 1);
  const items = rows.map(async ({ notifications: notification, inbox: { readAt } }) => {
    const { id, kind, path, createdAt } = notification;
    return {
      id,
      kind,
      path,
      createdAt: createdAt.toISOString(),
      unread: !readAt,
      ...(await wordingOf(notification, locale)),
    };
  });
  return cursorPage(await Promise.all(items), limit);
}

export async function countUnread({ db, actor }: Context): Promise<number> {
  authorize(actor, "read");
  return db.$count(inbox, and(ownInbox(db, actor), isNull(inbox.readAt)));
}

/** Without an id, marks them all. */
export async function markRead({ db, actor }: Context, id: unknown): Promise<void> {
  authorize(actor, "read");
  await db
    .update(inbox)
    .set({ readAt: new Date() })
    .where(
      and(ownInbox(db, actor), isNull(inbox.readAt), id ? eq(inbox.notificationId, parseId(id)) : undefined),
    );
}
