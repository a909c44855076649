"use client";

import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { setNonce } from "get-nonce";
import { ThemeProvider } from "next-themes";
import { type PropsWithChildren, type ReactNode, useEffect, useState } from "react";
import { PerformContext } from "@/components/data/use-action";
import type { Perform } from "@/lib/entry/api/calls";
import { isAppError } from "@/lib/platform/errors";

function createClient(): QueryClient {
  return new QueryClient({
    defaultOptions: {
      // The server has already retried the cloud; only a broken connection is worth another try.
      queries: { retry: (failures, error) => !isAppError(error) && failures < 2, networkMode: "always" },
      // A change that waited for the network could spend money long after the click.
      mutations: { networkMode: "always" },
    },
  });
}

export function Providers({
  nonce,
  perform,
  children,
}: PropsWithChildren<{ nonce: string; perform: Perform }>): ReactNode {
  // For the style with which a dialog stops the page from scrolling.
  useEffect(() => setNonce(document.querySelector<HTMLElement>("script[nonce]")?.nonce ?? ""), []);
  const [client] = useState(createClient);
  return (
    <ThemeProvider attribute="class" disableTransitionOnChange nonce={nonce}>
      <QueryClientProvider client={client}>
        <PerformContext value={perform}>{children}</PerformContext>
      </QueryClientProvider>
    </ThemeProvider>
  );
}
