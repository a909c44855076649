import { createTranslator } from "use-intl/core";
import type { Issue } from "@/lib/platform/issues";
import { isKeyOf } from "@/lib/platform/json";
import type { Locale } from "@/lib/platform/locales";
import { appMessages, type AppMessages } from "./messages";

/** This translator is for text that is put together on the server. */
export async function translatorFor(
  locale: Locale,
): Promise<ReturnType<typeof createTranslator<AppMessages>>> {
  return createTranslator({ locale, messages: await appMessages(locale), timeZone: "UTC" });
}

/** Gives the English sentence that the pages show for an issue. */
export async function issueWording(): Promise<(issue: Issue) => string> {
  const t = await translatorFor("en");
  const known = (await appMessages("en")).issues;
  return ({ code, params }) => t(`issues.${isKeyOf(known, code) ? code : "malformed"}`, params);
}
