"use client";

import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { ThemeProvider } from "next-themes";
import { type PropsWithChildren, type ReactNode, useState } from "react";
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

export function Providers({ nonce, children }: PropsWithChildren<{ nonce: string }>): ReactNode {
  const [client] = useState(createClient);
  return (
    <ThemeProvider attribute="class" disableTransitionOnChange nonce={nonce}>
      <QueryClientProvider client={client}>{children}</QueryClientProvider>
    </ThemeProvider>
  );
}
