import type { ReactNode } from "react";
import { PageMessages } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { CostCentresScreen } from "@/components/costs/cost-centres-screen";

export const generateMetadata = titled("costCentres");

export default function CostCentresPage(): ReactNode {
  return (
    <PageMessages page="/costs/centres">
      <CostCentresScreen />
    </PageMessages>
  );
}
