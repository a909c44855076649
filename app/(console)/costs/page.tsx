import { screenPage } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { CostsScreen } from "@/components/costs/costs-screen";

export const generateMetadata = titled("spend");

export default screenPage("/costs", CostsScreen);
