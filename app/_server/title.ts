import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { AppMessages } from "@/i18n/messages";
import type { Context } from "@/lib/context";
import { forAction } from "./calls";

/** For a page about one deployment, so that several open tabs can be told apart. */
export function titledBy(
  nameOf: (ctx: Context, id: string) => Promise<string>,
): (props: { params: Promise<{ id: string }> }) => Promise<Metadata> {
  return async ({ params }) => {
    const outcome = await forAction(async (ctx) => nameOf(ctx, (await params).id));
    return outcome.problem ? {} : { title: outcome.data };
  };
}

export function titled(key: keyof AppMessages["nav"]): () => Promise<Metadata> {
  return async () => ({ title: (await getTranslations("nav"))(key) });
}
