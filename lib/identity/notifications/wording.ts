import { compact } from "es-toolkit";
import { get } from "es-toolkit/compat";
import { createTranslator } from "use-intl/core";
import { shownParams } from "../core/notice-params";
import { type Issue } from "@/lib/platform/issues";
import { isKeyOf } from "@/lib/platform/json";
import type { Locale } from "@/lib/platform/locales";
import { appMessages, type AppMessages } from "../core/messages";
import { isAlertKind } from "../core/notification-kinds";
import type { Notification } from "../tables";

export interface Wording {
  title: string;
  text: string;
}

/** This translator is for text that is put together on the server. */
export async function translatorFor(
  locale: Locale,
): Promise<ReturnType<typeof createTranslator<AppMessages>>> {
  return createTranslator({ locale, messages: await appMessages(locale), timeZone: "UTC" });
}

export async function wordingOf(
  { kind, sandbox, ...stored }: Notification,
  locale: Locale,
): Promise<Wording> {
  const t = await translatorFor(locale);
  const params = shownParams(stored.params, locale);
  if (params.action) params.action = String(get((await appMessages(locale)).audit.actions, params.action));
  const [headline, text] = isAlertKind(kind)
    ? [t(`alerts.kinds.${kind}`), t(`alerts.texts.${kind}`, params)]
    : [t(`notices.${kind}.title`), t(`notices.${kind}.text`, params)];
  return {
    title: compact([headline, params.name, sandbox && t("common.sandbox")]).join(" · "),
    text: text.trim(),
  };
}

/** Gives the English sentence that the pages show for an issue. */
export async function issueWording(): Promise<(issue: Issue) => string> {
  const t = await translatorFor("en");
  const known = (await appMessages("en")).issues;
  return ({ code, params }) => t(`issues.${isKeyOf(known, code) ? code : "malformed"}`, params);
}
