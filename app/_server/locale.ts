import Negotiator from "negotiator";
import { getRequestConfig } from "next-intl/server";
import { cookies, headers } from "next/headers";
import { appMessages } from "@/lib/identity/core/messages";
import { type Locale, LOCALE_COOKIE, LOCALES } from "@/lib/platform/locales";

async function localeOfRequest(): Promise<Locale> {
  const chosen = (await cookies()).get(LOCALE_COOKIE)?.value;
  const accepted = new Negotiator({
    headers: { "accept-language": (await headers()).get("accept-language") ?? "" },
  });
  return (
    LOCALES.find((locale) => locale === chosen) ?? (accepted.language(["en", "zh"]) === "zh" ? "zh-CN" : "en")
  );
}

export default getRequestConfig(async () => {
  const locale = await localeOfRequest();
  return { locale, messages: await appMessages(locale), now: new Date() };
});
