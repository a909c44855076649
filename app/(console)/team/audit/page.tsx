import type { ReactNode } from "react";
import { PageMessages } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { AuditScreen } from "@/components/team/audit-screen";

export const generateMetadata = titled("audit");

export default function AuditPage(): ReactNode {
  return (
    <PageMessages page="/team/audit">
      <AuditScreen />
    </PageMessages>
  );
}
