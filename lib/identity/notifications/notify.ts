import { eq } from "drizzle-orm";
import { inBatches, rowsWhere } from "@/lib/platform/db/rows";
import { matchesChannel, type Subject } from "../core/channel-filter";
import type { Services } from "../core/context";
import type { AlertEvent } from "../core/notification-kinds";
import type { Role } from "../core/role-names";
import { isAtLeast } from "../core/roles";
import { channels, deliveries, inbox, members, type Notification, notifications, users } from "../tables";

export interface Announcement extends Pick<Notification, "teamId" | "kind" | "params" | "path" | "sandbox"> {
  alert?: AlertEvent;
  subject: Subject;
  /** These people are told, and so is every member of at least this role. By default, the admins are. */
  audience?: { people: string[]; role?: Role; except?: string };
}

export async function queueDeliveries(
  { db, jobs }: Services,
  rows: (typeof deliveries.$inferInsert)[],
): Promise<void> {
  if (rows.length === 0) return;
  for (const payload of await db.insert(deliveries).values(rows).returning({ deliveryId: deliveries.id }))
    await jobs.enqueue(db, "deliveries", payload);
}

/** Call this in the transaction that makes the change, so that nothing is announced that did not happen. */
export async function notify(
  services: Services,
  { audience, subject, ...notice }: Announcement,
): Promise<void> {
  const { teamId } = notice;
  const notificationId = crypto.randomUUID();
  await services.db.insert(notifications).values({ ...notice, id: notificationId });

  const { people, role, except } = audience ?? { people: [], role: "admin" };
  const team = await services.db
    .select({ userId: users.id, role: members.role, wantsEmail: users.wantsEmail })
    .from(members)
    .innerJoin(users, eq(users.id, members.userId))
    .where(eq(members.teamId, teamId));
  const readers = team.filter(
    (member) =>
      member.userId !== except && (people.includes(member.userId) || (role && isAtLeast(member.role, role))),
  );
  await inBatches(readers, (batch) =>
    services.db.insert(inbox).values(batch.map(({ userId }) => ({ userId, notificationId }))),
  );

  const listening = (await rowsWhere(services.db, channels, eq(channels.teamId, teamId))).filter(
    // An Alertmanager is sent the state of all alerts instead of their events.
    (channel) =>
      matchesChannel(channel, notice.kind, subject) && !(notice.alert && channel.kind === "alertmanager"),
  );
  const mailed = services.settings.SLIPWAY_SMTP_URL ? readers.filter(({ wantsEmail }) => wantsEmail) : [];
  await queueDeliveries(services, [
    ...listening.map(({ id }) => ({ teamId, notificationId, channelId: id })),
    ...mailed.map(({ userId }) => ({ teamId, notificationId, userId })),
  ]);
}
