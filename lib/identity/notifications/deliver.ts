import { addMilliseconds, addMinutes } from "date-fns";
import { and, eq, lte, sql } from "drizzle-orm";
import { rateLimiter, waitFor } from "@/lib/platform/db/rate-limit";
import { isAppError, problemIn } from "@/lib/platform/errors";
import { publicUrl } from "@/lib/platform/settings";
import { digest } from "../core/codes";
import type { Services } from "../core/context";
import type { ChannelKind } from "../core/notification-kinds";
import { channels, deliveries, notifications, users } from "../tables";
import { roleOf } from "../teams/members";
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
    link: `${publicUrl(settings)}/open/${notification.teamId}${notification.path}`,
  };
  const target: Target = channel
    ? JSON.parse(vault.open(channel.sealedTarget, targetOwner(channel.id)))
    : { address: user?.email };
  const pause =
    channel && PACED.includes(channel.kind)
      ? await waitFor(rateLimiter(db, PACE), digest(target.address))
      : undefined;
  // Waiting for the rate limit does not count as a try.
  if (pause !== undefined)
    return void (await db
      .update(deliveries)
      .set({ tries: claimed.tries - 1, dueAt: addMilliseconds(new Date(), pause) })
      .where(own));
  try {
    await (!channel || channel.kind === "email"
      ? mail(settings, target.address, message)
      : post(channel.kind, target, message, settings.SLIPWAY_WEBHOOK_ALLOWED));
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
