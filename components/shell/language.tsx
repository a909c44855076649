"use client";

import { Languages } from "lucide-react";
import { useLocale } from "next-intl";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { type Locale, LOCALE_COOKIE, LOCALE_NAMES, LOCALES } from "@/lib/platform/locales";

export function chooseLocale(locale: Locale): void {
  document.cookie = `${LOCALE_COOKIE}=${locale}; path=/; max-age=31536000; samesite=lax`;
  location.reload();
}

export function LanguageLinks(): ReactNode {
  const current = useLocale();
  return (
    <div className="flex justify-center gap-2">
      {LOCALES.filter((locale) => locale !== current).map((locale) => (
        <Button
          key={locale}
          small
          variant="quiet"
          icon={Languages}
          lang={locale}
          onClick={() => chooseLocale(locale)}
        >
          {LOCALE_NAMES[locale]}
        </Button>
      ))}
    </div>
  );
}
