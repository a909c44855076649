import type { ReactNode } from "react";
import { PageMessages } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { CostsScreen } from "@/components/costs/costs-screen";

export const generateMetadata = titled("spend");

export default function CostsPage(): ReactNode {
  return (
    <PageMessages page="/costs">
      <CostsScreen />
    </PageMessages>
  );
}
