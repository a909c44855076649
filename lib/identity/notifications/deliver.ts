import { addMilliseconds, addMinutes } from "date-fns";
import { and, eq, lte, sql } from "drizzle-orm";
import type { Db } from "@/lib/platform/db/connection";
import { rateLimiter, waitFor } from "@/lib/platform/db/rate-limit";
import { found, isAppError, problemIn } from "@/lib/platform/errors";
import { publicUrl, type Settings } from "@/lib/platform/settings";
import type { Vault } from "@/lib/platform/vault";
import { digest } from "../core/codes";
import type { Services } from "../core/context";
import type { ChannelKind } from "../core/notification-kinds";
import { type Channel, channels, deliveries, type Notification, notifications, users } from "../tables";
import { roleOf } from "../teams/members";
import { postEvent } from "./alertmanager";
import { mail } from "./mail";
import { type Message, post, type Target } from "./webhooks";
import { wordingOf } from "./wording";

/** A delivery waits this long after each failed try. */
const RETRY_MINUTES = [1, 5, 30, 120, 360];

/** These chats accept 20 messages a minute. Sending half of that in each fixed minute stays within it over any 60 seconds. */
const PACED: ChannelKind[] = ["dingtalk", "wecom"];
const PACE = { keyPrefix: "chat", points: 10, duration: 60 };

const isDue = and(eq(deliveries.status, "pending"), lte(deliveries.dueAt, sql`now()`));

export function targetOwner(channelId: string): string {
  return `channel:${channelId}`;
}

export function targetOf(vault: Vault, { id, sealedTarget }: Channel): Target {
  return JSON.parse(vault.open(sealedTarget, targetOwner(id)));
}

export function linkTo(settings: Settings, teamId: string, path: string): string {
  return `${publicUrl(settings)}/open/${teamId}${path}`;
}

/** An alert's end must not overtake its start, or the receiver would keep it open for ever. */
async function msBehindStart(db: Db, { alert }: Notification, { id }: Channel): Promise<number | undefined> {
  if (alert?.status !== "resolved") return undefined;
  const [start] = await db
    .select({ dueAt: deliveries.dueAt })
    .from(deliveries)
    .innerJoin(notifications, eq(notifications.id, deliveries.notificationId))
    .where(
      and(
        eq(deliveries.channelId, id),
        eq(deliveries.status, "pending"),
        sql`${notifications.alert} @> ${JSON.stringify({ id: alert.id, status: "firing" })}::text::jsonb`,
      ),
    );
  return start && Math.max(0, +start.dueAt - Date.now());
}

async function msOfPause(
  db: Db,
  notification: Notification,
  channel: Channel,
  target: Target,
): Promise<number | undefined> {
  return (
    (await msBehindStart(db, notification, channel)) ??
    (PACED.includes(channel.kind) ? waitFor(rateLimiter(db, PACE), digest(target.address)) : undefined)
  );
}

function transmit(settings: Settings, kind: ChannelKind, target: Target, message: Message): Promise<void> {
  const allowed = settings.SLIPWAY_WEBHOOK_ALLOWED;
  if (kind === "email") return mail(settings, target.address, message);
  return kind === "alertmanager" ? postEvent(target, message, allowed) : post(kind, target, message, allowed);
}

async function tryDelivery({ db, vault, settings }: Services, deliveryId: string): Promise<void> {
  const own = eq(deliveries.id, deliveryId);
  const [claimed] = await db
    .update(deliveries)
    .set({ tries: sql`tries + 1` })
    .where(and(own, isDue))
    .returning();
  const [row] = await db
    .select()
    .from(deliveries)
    .innerJoin(notifications, eq(notifications.id, deliveries.notificationId))
    .leftJoin(channels, eq(channels.id, deliveries.channelId))
    .leftJoin(users, eq(users.id, deliveries.userId))
    .where(own);
  if (!claimed || !row) return;
  const { notifications: notification, channels: channel, users: user } = row;
  if (user && !(await roleOf(db, claimed.teamId, user.id)))
    return void (await db.delete(deliveries).where(own));
  const message: Message = {
    ...(await wordingOf(notification, channel?.locale ?? user?.locale ?? "en")),
    id: deliveryId,
    notification,
    link: linkTo(settings, notification.teamId, notification.path),
  };
  const target = channel ? targetOf(vault, channel) : { address: found(user ?? undefined).email };
  const pause = channel ? await msOfPause(db, notification, channel, target) : undefined;
  // A pause does not count as a try.
  if (pause !== undefined)
    return void (await db
      .update(deliveries)
      .set({ tries: claimed.tries - 1, dueAt: addMilliseconds(new Date(), pause) })
      .where(own));
  try {
    await transmit(settings, channel?.kind ?? "email", target, message);
    await db.update(deliveries).set({ status: "delivered", problem: null }).where(own);
  } catch (error) {
    const wait = RETRY_MINUTES[claimed.tries - 1];
    await db
      .update(deliveries)
      .set({
        problem: problemIn(error),
        status: wait ? "pending" : "failed",
        dueAt: addMinutes(new Date(), wait ?? 0),
      })
      .where(own);
    if (!isAppError(error)) throw error;
  }
}

/** Makes one try of a delivery that is due. After a crash, the delivery is still due. */
export async function deliver(services: Services, deliveryId: string): Promise<void> {
  await services.leases.hold("delivery", deliveryId, () => tryDelivery(services, deliveryId));
}

export async function queueDueDeliveries({ db, jobs }: Services): Promise<void> {
  const due = await db.select({ deliveryId: deliveries.id }).from(deliveries).where(isDue);
  for (const payload of due) await jobs.enqueue(db, "deliveries", payload);
}
