import type { ReactNode } from "react";
import { titled } from "@/app/_server/title";
import { DeploymentsScreen } from "@/components/deployments/deployments-screen";

export const generateMetadata = titled("deployments");

export default function DeploymentsPage(): ReactNode {
  return <DeploymentsScreen />;
}
