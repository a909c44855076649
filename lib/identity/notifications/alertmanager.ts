import { differenceWith } from "es-toolkit";
import * as z from "zod";
import { parseJson } from "@/lib/platform/json";
import { severityOf } from "../core/notification-kinds";
import type { Notification } from "../tables";
import { notDelivered, send } from "./outbound";
import type { Message, Target } from "./webhooks";
import type { Wording } from "./wording";

// These calls follow version 2 of Alertmanager's API.

const MAX_SILENCES_BYTES = 4 * 1024 * 1024;

/** Alertmanager knows an alert by its labels. Without `endsAt`, it ends one after its own `resolve_timeout`. */
export interface PostableAlert {
  labels: Record<string, string>;
  annotations: Record<string, string>;
  generatorURL: string;
  startsAt?: Date;
  endsAt?: Date;
}

export interface Silence {
  fingerprint: string;
  until: Date;
  comment: string;
}

const Silences = z.array(
  z.object({
    id: z.string(),
    createdBy: z.string(),
    comment: z.string(),
    endsAt: z.coerce.date(),
    status: z.object({ state: z.string() }),
    matchers: z.array(z.object({ name: z.string(), value: z.string() })),
  }),
);

/** A label's name is ASCII, so other letters become their code points. Two Chinese tags would otherwise be one label. */
function labelName(name: string): string {
  return name.replace(/\W/gu, (sign) =>
    /\p{ASCII}/u.test(sign) ? "_" : `_u${sign.codePointAt(0)?.toString(16)}`,
  );
}

export function postableAlert(
  { kind, teamId, sandbox, params }: Pick<Notification, "kind" | "teamId" | "sandbox" | "params">,
  { title, text, link }: Wording & { link: string },
  labels: Record<string, string | undefined>,
): PostableAlert {
  const all = {
    alertname: kind,
    severity: severityOf(kind),
    team_id: teamId,
    sandbox: String(sandbox),
    deployment: params.name?.toString(),
    ...labels,
  };
  const given = Object.entries(all).flatMap(([name, value]) => (value ? [[labelName(name), value]] : []));
  return {
    labels: Object.fromEntries(given),
    annotations: { summary: title, description: text },
    generatorURL: link,
  };
}

/** People paste the address of the server, of its web page, or of the alerts' endpoint. */
function endpoint({ address }: Target, path: string): URL {
  const url = new URL(address);
  url.pathname = `${url.pathname.replace(/(\/api\/v\d(\/alerts)?)?\/*$/, "")}/api/v2/${path}`;
  url.hash = "";
  return url;
}

function headersFor({ secret }: Target): Record<string, string> {
  return secret ? { authorization: `Bearer ${secret}` } : {};
}

export async function postAlerts(target: Target, alerts: PostableAlert[], allowed: string[]): Promise<void> {
  await send(
    endpoint(target, "alerts"),
    { body: JSON.stringify(alerts), headers: headersFor(target) },
    allowed,
  );
}

/** An event, such as a failed run, has no end. It is sent once, as an alert of its own. */
export function postEvent(target: Target, message: Message, allowed: string[]): Promise<void> {
  const { notification } = message;
  return postAlerts(target, [postableAlert(notification, message, { event_id: notification.id })], allowed);
}

/** Makes the silences that Slipway has set for a team be these. Those that people set in Alertmanager stay. */
export async function setSilences(
  target: Target,
  teamId: string,
  wanted: Silence[],
  allowed: string[],
): Promise<void> {
  const [headers, createdBy] = [headersFor(target), "Slipway"];
  const list = endpoint(target, "silences");
  list.searchParams.set("filter", `team_id="${teamId}"`);
  const text = await send(list, { method: "GET", headers, maxAnswerBytes: MAX_SILENCES_BYTES }, allowed);
  const all = Silences.safeParse(parseJson(text)).data;
  if (!all) throw notDelivered("no Alertmanager");
  const present = all.filter((one) => one.createdBy === createdBy && one.status.state !== "expired");
  const isSame = (set: (typeof present)[number], { fingerprint, until, comment }: Silence): boolean =>
    set.matchers.some(({ value }) => value === fingerprint) &&
    +set.endsAt === +until &&
    set.comment === comment;

  for (const { fingerprint, until, comment } of wanted.filter(
    (one) => !present.some((set) => isSame(set, one)),
  )) {
    const matchers = Object.entries({ team_id: teamId, fingerprint }).map(([name, value]) => ({
      name,
      value,
      isRegex: false,
    }));
    const body = JSON.stringify({ matchers, createdBy, comment, startsAt: new Date(), endsAt: until });
    await send(endpoint(target, "silences"), { body, headers }, allowed);
  }
  for (const { id } of differenceWith(present, wanted, isSame))
    await send(endpoint(target, `silence/${encodeURIComponent(id)}`), { method: "DELETE", headers }, allowed);
}
