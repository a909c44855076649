import { and, desc, eq, inArray, isNull, type SQL } from "drizzle-orm";
import { pick } from "es-toolkit";
import * as z from "zod";
import type { Db } from "@/lib/platform/db/connection";
import { olderThan } from "@/lib/platform/db/rows";
import { LOCALES } from "@/lib/platform/locales";
import { type CursorPage, cursorPage, IdCursorRequest } from "@/lib/platform/paging";
import { NoInput, operation } from "../core/operation";
import type { Actor } from "../core/roles";
import { inbox, type Notification, notifications } from "../tables";
import { type Wording, wordingOf } from "./wording";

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

export const listInbox = operation({
  route: "GET /inbox",
  summary: "Read your inbox",
  permission: "read",
  input: IdCursorRequest.extend({ locale: z.enum(LOCALES).default("en") }),
  async run({ db, actor }, { cursor, limit, locale }): Promise<CursorPage<InboxItem>> {
    const rows = await db
      .select()
      .from(inbox)
      .innerJoin(notifications, eq(notifications.id, inbox.notificationId))
      .where(and(ownInbox(db, actor), await olderThan(db, notifications, notifications.createdAt, cursor)))
      .orderBy(desc(notifications.createdAt), desc(notifications.id))
      .limit(limit + 1);
    const items = rows.map(async ({ notifications: notification, inbox: { readAt } }) => ({
      ...pick(notification, ["id", "kind", "path"]),
      createdAt: notification.createdAt.toISOString(),
      unread: !readAt,
      ...(await wordingOf(notification, locale)),
    }));
    return cursorPage(await Promise.all(items), limit);
  },
});

export const countUnread = operation({
  permission: "read",
  input: NoInput,
  async run({ db, actor }): Promise<number> {
    return db.$count(inbox, and(ownInbox(db, actor), isNull(inbox.readAt)));
  },
});

/** Without an id, every notification is marked. */
export const markRead = operation({
  route: "POST /inbox/read",
  summary: "Mark one notification, or all, as read",
  permission: "read",
  input: z.object({ id: z.uuid().optional() }),
  async run({ db, actor }, { id }): Promise<void> {
    await db
      .update(inbox)
      .set({ readAt: new Date() })
      .where(and(ownInbox(db, actor), isNull(inbox.readAt), id ? eq(inbox.notificationId, id) : undefined));
  },
});
