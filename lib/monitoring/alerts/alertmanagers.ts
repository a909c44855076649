import { addHours, max, subHours } from "date-fns";
import { eq, gt, isNull, or } from "drizzle-orm";
import { mapKeys, uniqBy } from "es-toolkit";
import { matchesChannel } from "@/lib/identity/core/channel-filter";
import type { Services } from "@/lib/identity/core/context";
import {
  type PostableAlert,
  postableAlert,
  postAlerts,
  setSilences,
} from "@/lib/identity/notifications/alertmanager";
import { linkTo, targetOf } from "@/lib/identity/notifications/deliver";
import { wordingOf } from "@/lib/identity/notifications/wording";
import { accounts, type Channel, channels } from "@/lib/identity/tables";
import { rowsWhere } from "@/lib/platform/db/rows";
import { ifRefused } from "@/lib/platform/errors";
import { alerts } from "../tables";
import { fingerprintOf } from "./announce";
import { type FiredAlert, firedAlerts } from "./fired-alerts";

// Alertmanager keeps alerts only in memory and ends those that are not repeated. So, like Prometheus, Slipway sends
// it the whole state each minute.

/** Alertmanager takes an open alert to have ended if it hears nothing for this long. So an end is repeated as long. */
const VALID_HOURS = 1;

const isAlertmanager = eq(channels.kind, "alertmanager");

async function toPostable(
  { settings }: Services,
  { locale }: Channel,
  { alert, deployment, acknowledgedBy }: FiredAlert,
  account: string | undefined,
): Promise<PostableAlert> {
  const { id, teamId, subject, announcedAt, resolvedAt } = alert;
  const notice = {
    ...alert,
    alert: null,
    params: { ...alert.params, ...(deployment && { name: deployment.name }) },
  };
  const message = { ...(await wordingOf(notice, locale)), link: linkTo(settings, teamId, "/alerts") };
  const tags = mapKeys(subject?.tags ?? {}, (_value, key) => `tag_${key}`);
  const postable = postableAlert(notice, message, { ...tags, account, fingerprint: fingerprintOf(alert) });
  return {
    ...postable,
    annotations: {
      ...postable.annotations,
      alert_id: id,
      ...(acknowledgedBy && { acknowledged_by: acknowledgedBy }),
    },
    startsAt: announcedAt ?? undefined,
    endsAt: resolvedAt ? max([resolvedAt, announcedAt ?? 0]) : addHours(new Date(), VALID_HOURS),
  };
}

export async function syncAlertmanagers(services: Services, teamId: string): Promise<void> {
  const { db, vault, settings } = services;
  const receivers = await rowsWhere(db, channels, eq(channels.teamId, teamId), isAlertmanager);
  if (receivers.length === 0) return;
  const recent = or(isNull(alerts.resolvedAt), gt(alerts.resolvedAt, subHours(new Date(), VALID_HOURS)));
  const announced = (await firedAlerts(db, teamId, recent)).filter(({ alert }) => alert.subject);
  const latest = uniqBy(announced, ({ alert }) => fingerprintOf(alert));
  const known = await rowsWhere(db, accounts, eq(accounts.teamId, teamId));

  async function sync(channel: Channel): Promise<null> {
    const [target, allowed] = [targetOf(vault, channel), settings.SLIPWAY_WEBHOOK_ALLOWED];
    const heard = latest.filter(({ alert }) => matchesChannel(channel, alert.kind, alert.subject ?? {}));
    const postables = heard.map((one) =>
      toPostable(services, channel, one, known.find(({ id }) => id === one.alert.subject?.accountId)?.name),
    );
    const silenced = heard.flatMap(({ alert, silence, silencedBy }) =>
      silence
        ? [
            {
              fingerprint: fingerprintOf(alert),
              until: silence.until,
              comment: `${silencedBy}: ${silence.reason}`,
            },
          ]
        : [],
    );
    // The alerts go first, because a proxy in front of Alertmanager may let nothing else through.
    await postAlerts(target, await Promise.all(postables), allowed);
    await setSilences(target, teamId, silenced, allowed);
    return null;
  }

  await Promise.all(
    receivers.map(async (channel) => {
      const problem = await sync(channel).catch(ifRefused((problem) => problem));
      await db.update(channels).set({ problem }).where(eq(channels.id, channel.id));
    }),
  );
}

export async function queueAlertmanagers({ db, jobs }: Services): Promise<void> {
  for (const payload of await db
    .selectDistinct({ teamId: channels.teamId })
    .from(channels)
    .where(isAlertmanager))
    await jobs.enqueue(db, "alertmanagers", payload);
}
