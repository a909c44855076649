import { screenPage } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { AlertsScreen } from "@/components/monitoring/alerts-screen";

export const generateMetadata = titled("alerts");

export default screenPage("/alerts", AlertsScreen);
