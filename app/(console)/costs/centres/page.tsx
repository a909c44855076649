import { pageOf } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { CostCentresScreen } from "@/components/costs/cost-centres-screen";

export const generateMetadata = titled("costCentres");

export default pageOf("/costs/centres", CostCentresScreen);
