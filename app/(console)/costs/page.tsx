import { pageOf } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { CostsScreen } from "@/components/costs/costs-screen";

export const generateMetadata = titled("spend");

export default pageOf("/costs", CostsScreen);
