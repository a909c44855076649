import { screenPage } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { OverviewScreen } from "@/components/overview/overview-screen";

export const generateMetadata = titled("overview");

export default screenPage("/overview", OverviewScreen);
