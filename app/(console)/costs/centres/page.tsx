import { screenPage } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { CostCentresScreen } from "@/components/costs/cost-centres-screen";

export const generateMetadata = titled("costCentres");

export default screenPage("/costs/centres", CostCentresScreen);
