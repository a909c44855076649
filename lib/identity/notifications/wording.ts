import { compact } from "es-toolkit";
import { get } from "es-toolkit/compat";
import { shownParams } from "../core/notice-params";
import type { Locale } from "@/lib/platform/locales";
import { appMessages } from "../core/messages";
import { isAlertKind, severityOf } from "../core/notification-kinds";
import { translatorFor } from "../core/translator";
import type { Notification } from "../tables";

export interface Wording {
  title: string;
  text: string;
}

export async function wordingOf(
  { kind, sandbox, alert, ...stored }: Pick<Notification, "kind" | "sandbox" | "params" | "alert">,
  locale: Locale,
): Promise<Wording> {
  const t = await translatorFor(locale);
  const params = shownParams(stored.params, locale);
  if (params.action) params.action = String(get((await appMessages(locale)).audit.actions, params.action));
  const [headline, text] = isAlertKind(kind)
    ? [t(`alerts.kinds.${kind}`), t(`alerts.texts.${kind}`, params)]
    : [t(`notices.${kind}.title`), t(`notices.${kind}.text`, params)];
  const lead =
    alert && t(`alerts.leads.${alert.status === "resolved" ? "resolved" : severityOf(kind)}`, { headline });
  return {
    title: compact([lead ?? headline, params.name, sandbox && t("common.sandbox")]).join(" · "),
    text: alert?.status === "resolved" ? t("alerts.resolvedText", { text: text.trim() }) : text.trim(),
  };
}
