import type { Metadata } from "next";
import { getTranslations } from "next-intl/server";
import type { AppMessages } from "@/lib/identity/core/messages";

export function titled(key: keyof AppMessages["nav"]): () => Promise<Metadata> {
  return async () => ({ title: (await getTranslations("nav"))(key) });
}
