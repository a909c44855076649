"use client";

import dynamic from "next/dynamic";
import type { ReactNode } from "react";
import { SectionHeader } from "@/components/shell/section-header";
import { Skeleton } from "@/components/ui/empty";
import type { Policy } from "@/lib/provisioning/core/policy";

/** The form brings the code that checks a spec, which is larger than the rest of the page. */
const PolicyForm = dynamic(async () => (await import("./policy-form")).PolicyForm, {
  ssr: false,
  loading: () => <Skeleton rows={10} />,
});

export function PolicyScreen({ initial }: { initial: Policy }): ReactNode {
  return (
    <>
      <SectionHeader page="policy" />
      <PolicyForm initial={initial} />
    </>
  );
}
