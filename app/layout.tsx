import { GeistMono } from "geist/font/mono";
import { GeistSans } from "geist/font/sans";
import type { Metadata } from "next";
import { NextIntlClientProvider } from "next-intl";
import { getLocale } from "next-intl/server";
import { headers } from "next/headers";
import type { PropsWithChildren, ReactNode } from "react";
import { layoutMessages } from "@/app/_server/page-messages";
import { Providers } from "@/components/shell/providers";
import { NONCE_HEADER } from "@/lib/platform/headers";
import "./globals.css";

export const dynamic = "force-dynamic";
export const metadata: Metadata = {
  title: { default: "Slipway", template: "%s · Slipway" },
  icons: "/icon.svg",
};

export default async function RootLayout({ children }: PropsWithChildren): Promise<ReactNode> {
  return (
    <html
      lang={await getLocale()}
      className={`${GeistSans.variable} ${GeistMono.variable}`}
      suppressHydrationWarning
    >
      <body>
        <NextIntlClientProvider messages={await layoutMessages()}>
          <Providers nonce={(await headers()).get(NONCE_HEADER) ?? ""}>{children}</Providers>
        </NextIntlClientProvider>
      </body>
    </html>
  );
}
