import type { ReactNode } from "react";
import { titled } from "@/app/_server/title";
import { AuditScreen } from "@/components/team/audit-screen";

export const generateMetadata = titled("audit");

export default function AuditPage(): ReactNode {
  return <AuditScreen />;
}
