import type { ReactNode } from "react";
import { PageMessages } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { BudgetsScreen } from "@/components/costs/budgets-screen";

export const generateMetadata = titled("budgets");

export default function BudgetsPage(): ReactNode {
  return (
    <PageMessages page="/costs/budgets">
      <BudgetsScreen />
    </PageMessages>
  );
}
