import type { ReactNode } from "react";
import { titled } from "@/app/_server/title";
import { AlertsScreen } from "@/components/monitoring/alerts-screen";

export const generateMetadata = titled("alerts");

export default function AlertsPage(): ReactNode {
  return <AlertsScreen />;
}
