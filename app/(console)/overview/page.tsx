import type { ReactNode } from "react";
import { PageMessages } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { OverviewScreen } from "@/components/overview/overview-screen";

export const generateMetadata = titled("overview");

export default function OverviewPage(): ReactNode {
  return (
    <PageMessages page="/overview">
      <OverviewScreen />
    </PageMessages>
  );
}
