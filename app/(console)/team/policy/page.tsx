import type { ReactNode } from "react";
import { forPage } from "@/app/_server/calls";
import { PageMessages } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { PolicyScreen } from "@/components/team/policy-screen";
import { getPolicy } from "@/lib/provisioning/guardrails/team-policy";

export const generateMetadata = titled("policy");

export default async function PolicyPage(): Promise<ReactNode> {
  return (
    <PageMessages page="/team/policy" form="policy">
      <PolicyScreen initial={await forPage(getPolicy)} />
    </PageMessages>
  );
}
