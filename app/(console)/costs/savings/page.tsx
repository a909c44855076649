import { screenPage } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { SavingsScreen } from "@/components/savings/savings-screen";

export const generateMetadata = titled("savings");

export default screenPage("/costs/savings", SavingsScreen);
