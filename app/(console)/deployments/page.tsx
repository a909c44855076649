import { screenPage } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { DeploymentsScreen } from "@/components/deployments/deployments-screen";

export const generateMetadata = titled("deployments");

export default screenPage("/deployments", DeploymentsScreen);
