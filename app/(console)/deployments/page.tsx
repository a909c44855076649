import type { ReactNode } from "react";
import { PageMessages } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { DeploymentsScreen } from "@/components/deployments/deployments-screen";

export const generateMetadata = titled("deployments");

export default function DeploymentsPage(): ReactNode {
  return (
    <PageMessages page="/deployments">
      <DeploymentsScreen />
    </PageMessages>
  );
}
