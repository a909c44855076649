import type { ReactNode } from "react";
import { titled } from "@/app/_server/title";
import { CostCentresScreen } from "@/components/costs/cost-centres-screen";

export const generateMetadata = titled("costCentres");

export default function CostCentresPage(): ReactNode {
  return <CostCentresScreen />;
}
