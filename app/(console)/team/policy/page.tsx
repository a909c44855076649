import type { ReactNode } from "react";
import { forPage } from "@/app/_server/calls";
import { policyMessages } from "@/app/_server/form-messages";
import { titled } from "@/app/_server/title";
import { FormWords } from "@/components/form/form-words";
import { PolicyScreen } from "@/components/team/policy-screen";
import { getPolicy } from "@/lib/provisioning/guardrails/team-policy";

export const generateMetadata = titled("policy");

export default async function PolicyPage(): Promise<ReactNode> {
  return (
    <FormWords messages={await policyMessages()}>
      <PolicyScreen initial={await forPage(getPolicy)} />
    </FormWords>
  );
}
