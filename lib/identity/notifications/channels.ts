import { and, desc, eq, getTableColumns, sql } from "drizzle-orm";
import { pick } from "es-toolkit";
import * as z from "zod";
import { deleteOwn, iso, olderThan, rowWhere } from "@/lib/platform/db/rows";
import { AppError, found } from "@/lib/platform/errors";
import { DisplayName, Email, parseId, parseInput, TypedText } from "@/lib/platform/input";
import { LOCALES } from "@/lib/platform/locales";
import { type CursorPage, cursorPage, IdCursorRequest } from "@/lib/platform/paging";
import { foldText, splitList } from "@/lib/platform/typing";
import { teamAccountIds } from "../accounts/access";
import { audit } from "../audit/audit";
import { CHANNEL_KINDS, type NotificationKind, TOPICS } from "../core/notification-kinds";
import { Id, NoInput, operation } from "../core/operation";
import { type Channel, channels, deliveries, notifications, users } from "../tables";
import { targetOwner } from "./deliver";
import { queueDeliveries } from "./notify";
import { encodedKey, SECRET_PREFIX, type Target } from "./webhooks";

const MAX_CHANNELS = 50;

const EmailTarget = z.object({ address: Email });
const ChatTarget = z.object({ address: z.url({ protocol: /^https?$/, error: "url" }), secret: z.string() });
/** Standard Webhooks allows no shorter key. */
const MIN_KEY_BYTES = 24;
const SigningSecret = z
  .string()
  .min(16)
  .refine(
    (secret) => !secret.startsWith(SECRET_PREFIX) || (encodedKey(secret)?.length ?? 0) >= MIN_KEY_BYTES,
    "webhookSecret",
  );
const SignedTarget = ChatTarget.extend({ secret: SigningSecret });

/** Tags may hold most signs, so `env:prod`, `env!=prod` or `a=b c=d` would be taken for one that never matches. */
function isPlainTag(typed: string): boolean {
  const [key = "", value, ...more] = typed.split("=").map((part) => part.trim());
  if (value === undefined) return !/[\s:]/.test(key);
  return more.length === 0 && /[^!]$/.test(key) && !/\s\S+:/.test(value);
}

const Tags = z
  .union([
    z
      .string()
      .max(5000)
      .transform((typed) => splitList(foldText(typed)))
      .refine((tags) => tags.every(isPlainTag), "tagFilter"),
    z.array(TypedText),
  ])
  .pipe(
    z
      .array(
        z
          .string()
          .max(300)
          .regex(/^[^=]+(=.*)?$/, "tagFilter"),
      )
      .max(20),
  )
  .transform((tags) =>
    tags.map((tag) => {
      const [key = "", value] = tag.split(/=(.*)/).map((part) => part.trim());
      return { key, value };
    }),
  );

const SHOWN = [
  "id",
  "name",
  "kind",
  "topics",
  "accountIds",
  "tags",
  "locale",
  "shownTarget",
  "problem",
] as const;
export type ChannelView = Pick<Channel, (typeof SHOWN)[number]>;

interface DeliveryView extends Pick<typeof deliveries.$inferSelect, "id" | "status" | "tries" | "problem"> {
  to: string;
  kind: NotificationKind;
  /** The message says that the alert of this kind has resolved. */
  resolved: boolean;
  createdAt: string;
  dueAt: string;
}

export const addChannel = operation({
  route: "POST /channels",
  summary: "Add a channel",
  permission: "manageTeam",
  input: z.object({
    name: DisplayName,
    kind: z.enum(CHANNEL_KINDS),
    topics: z.array(z.enum(TOPICS)).min(1).max(20),
    accountIds: z.array(z.string()).max(100).default([]).describe("Limits it to these cloud accounts"),
    tags: Tags.prefault([]).describe(
      "Limits it to deployments with these tags, each as `key` or `key=value`",
    ),
    locale: z.enum(LOCALES).default("en"),
    /** This is an email address, or a webhook's URL. */
    address: TypedText.min(1, "required").max(2048),
    secret: z.string().trim().max(200).default(""),
  }),
  atomic: true,
  async run({ db, actor, jobs, vault, settings }, { address, secret, ...asked }): Promise<{ id: string }> {
    const channel = { ...asked, accountIds: await teamAccountIds(db, actor.teamId, asked.accountIds) };
    const isEmail = channel.kind === "email";
    const target: Target = parseInput(
      isEmail ? EmailTarget : channel.kind === "webhook" ? SignedTarget : ChatTarget,
      { address, secret },
    );
    if (isEmail && !settings.SLIPWAY_SMTP_URL) throw new AppError("noMailServer");
    const id = crypto.randomUUID();
    const shownTarget = isEmail ? target.address : new URL(address).host;

    if ((await db.$count(channels, eq(channels.teamId, actor.teamId))) >= MAX_CHANNELS)
      throw new AppError("tooMany", { params: { limit: MAX_CHANNELS } });
    await db.insert(channels).values({
      ...channel,
      id,
      teamId: actor.teamId,
      shownTarget,
      sealedTarget: vault.seal(JSON.stringify(target), targetOwner(id)),
    });
    await audit(db, actor, "channel.save", id, { ...channel, shownTarget });
    if (channel.kind === "alertmanager") await jobs.enqueue(db, "alertmanagers", { teamId: actor.teamId });
    return { id };
  },
});

export const listChannels = operation({
  route: "GET /channels",
  summary: "List notification channels",
  permission: "manageTeam",
  input: NoInput,
  async run({ db, actor }): Promise<ChannelView[]> {
    return db
      .select(pick(getTableColumns(channels), SHOWN))
      .from(channels)
      .where(eq(channels.teamId, actor.teamId))
      .orderBy(channels.name);
  },
});

export const removeChannel = operation({
  route: "DELETE /channels/{id}",
  summary: "Remove a channel",
  permission: "manageTeam",
  input: Id,
  atomic: true,
  async run({ db, actor }, id): Promise<void> {
    const removed = await deleteOwn(db, channels, actor.teamId, id);
    await audit(db, actor, "channel.remove", removed.id, { name: removed.name });
  },
});

export const testChannel = operation({
  route: "POST /channels/{id}/test",
  summary: "Send a test message",
  permission: "manageTeam",
  input: Id,
  atomic: true,
  async run(ctx, id): Promise<void> {
    const { db, actor } = ctx;
    const { teamId } = actor;
    const channel = found(
      await rowWhere(db, channels, eq(channels.id, parseId(id)), eq(channels.teamId, teamId)),
    );
    const notificationId = crypto.randomUUID();
    await db.insert(notifications).values({
      id: notificationId,
      teamId,
      kind: "test",
      params: {},
      path: "/team/channels",
      sandbox: false,
    });
    await queueDeliveries(ctx, [{ teamId, notificationId, channelId: channel.id }]);
    await audit(db, actor, "channel.test", channel.id, { name: channel.name });
  },
});

export const listDeliveries = operation({
  route: "GET /deliveries",
  summary: "List deliveries, newest first",
  permission: "manageTeam",
  input: IdCursorRequest,
  async run({ db, actor }, { cursor, limit }): Promise<CursorPage<DeliveryView>> {
    const { id, status, tries, problem, createdAt, dueAt } = deliveries;
    const rows = await db
      .select({
        ...{ id, status, tries, problem, createdAt: iso(createdAt), dueAt: iso(dueAt) },
        kind: notifications.kind,
        resolved: sql<boolean>`coalesce(${notifications.alert} ->> 'status' = 'resolved', false)`,
        to: sql<string>`coalesce(${channels.name}, ${users.email})`,
      })
      .from(deliveries)
      .innerJoin(notifications, eq(notifications.id, deliveries.notificationId))
      .leftJoin(channels, eq(channels.id, deliveries.channelId))
      .leftJoin(users, eq(users.id, deliveries.userId))
      .where(and(eq(deliveries.teamId, actor.teamId), await olderThan(db, deliveries, createdAt, cursor)))
      .orderBy(desc(createdAt), desc(id))
      .limit(limit + 1);
    return cursorPage(rows, limit);
  },
});

export const redeliver = operation({
  route: "POST /deliveries/{id}/retry",
  summary: "Try a delivery again now",
  permission: "manageTeam",
  input: Id,
  atomic: true,
  async run({ db, actor, jobs }, id): Promise<void> {
    const [payload] = await db
      .update(deliveries)
      .set({ status: "pending", dueAt: sql`now()` })
      .where(and(eq(deliveries.id, parseId(id)), eq(deliveries.teamId, actor.teamId)))
      .returning({ deliveryId: deliveries.id });
    await jobs.enqueue(db, "deliveries", found(payload));
  },
});
