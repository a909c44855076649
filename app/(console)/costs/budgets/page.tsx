import { pageOf } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { BudgetsScreen } from "@/components/costs/budgets-screen";

export const generateMetadata = titled("budgets");

export default pageOf("/costs/budgets", BudgetsScreen);
