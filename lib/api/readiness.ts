import { createTranslator } from "use-intl/core";
import * as z from "zod";
import { appMessages } from "@/i18n/messages";
import { checkReadiness } from "@/lib/accounts/readiness";
import { fixArguments } from "@/lib/clouds/readiness";
import type { Context } from "@/lib/context";

export const ReadinessResource = z.object({
  id: z.string(),
  ok: z.boolean(),
  /** Empty for a check that passed. */
  fix: z.string(),
  link: z.string(),
});

export async function describeReadiness(
  ctx: Context,
  raw: unknown,
): Promise<z.infer<typeof ReadinessResource>[]> {
  const checks = await checkReadiness(ctx, raw);
  const t = createTranslator({
    locale: "en",
    messages: await appMessages("en"),
    namespace: "readiness.fixes",
  });
  return checks.map((check) => {
    const { id, ok, remedy, link } = check;
    return { id, ok, fix: ok ? "" : `${t(remedy, fixArguments(check))} ${link}`, link };
  });
}
