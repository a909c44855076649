import type { ReactNode } from "react";
import { PageMessages } from "@/app/_server/page-messages";
import { ssoChoices } from "@/app/_server/providers";
import { services } from "@/app/_server/services";
import { titled } from "@/app/_server/title";
import { MembersScreen } from "@/components/team/members-screen";

export const generateMetadata = titled("members");

export default function MembersPage(): ReactNode {
  return (
    <PageMessages page="/team">
      <MembersScreen providers={ssoChoices(services().settings)} />
    </PageMessages>
  );
}
