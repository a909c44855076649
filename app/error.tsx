"use client";

import type { ReactNode } from "react";
import { Outage } from "@/components/shell/outage";

export default function ErrorPage({ error }: { error: Error }): ReactNode {
  // A script that is loaded on demand fails without a connection, and after an upgrade.
  return <Outage problem={{ code: error.name === "ChunkLoadError" ? "unreachable" : "unexpected" }} />;
}
