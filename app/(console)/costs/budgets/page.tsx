import { screenPage } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { BudgetsScreen } from "@/components/costs/budgets-screen";

export const generateMetadata = titled("budgets");

export default screenPage("/costs/budgets", BudgetsScreen);
