"use client";

import { useTranslations } from "next-intl";
import NextLink, { useLinkStatus } from "next/link";
import type { ComponentProps, ReactNode } from "react";
import { createPortal } from "react-dom";

/** A bar along the top of the window, for as long as the next page is on its way. */
export function PageProgress(): ReactNode {
  return createPortal(
    <div
      role="progressbar"
      aria-label={useTranslations("common")("loading")}
      className="fixed inset-x-0 top-0 z-50 h-0.75 origin-left bg-accent motion-safe:animate-advance"
    />,
    document.body,
  );
}

function WhilePending(): ReactNode {
  return useLinkStatus().pending && <PageProgress />;
}

/** Every page is rendered on request, so fetching ahead would only have the server render each link in sight. */
export function Link({ children, ...link }: ComponentProps<typeof NextLink>): ReactNode {
  return (
    <NextLink prefetch={false} {...link}>
      {children}
      <WhilePending />
    </NextLink>
  );
}
