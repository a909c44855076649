import type { ReactNode } from "react";
import { ssoChoices } from "@/app/_server/providers";
import { services } from "@/app/_server/services";
import { titled } from "@/app/_server/title";
import { MembersScreen } from "@/components/team/members-screen";

export const generateMetadata = titled("members");

export default function MembersPage(): ReactNode {
  return <MembersScreen providers={ssoChoices(services().settings)} />;
}
