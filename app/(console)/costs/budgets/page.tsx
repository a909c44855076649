import type { ReactNode } from "react";
import { titled } from "@/app/_server/title";
import { BudgetsScreen } from "@/components/costs/budgets-screen";

export const generateMetadata = titled("budgets");

export default function BudgetsPage(): ReactNode {
  return <BudgetsScreen />;
}
