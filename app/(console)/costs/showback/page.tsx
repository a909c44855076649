import { screenPage } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { ShowbackScreen } from "@/components/costs/showback-screen";

export const generateMetadata = titled("showback");

export default screenPage("/costs/showback", ShowbackScreen);
