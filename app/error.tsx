"use client";

import type { ReactNode } from "react";
import { Outage } from "@/components/shell/outage";

export default function ErrorPage(): ReactNode {
  return <Outage problem={{ code: "unexpected" }} />;
}
