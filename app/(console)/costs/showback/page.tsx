import { pageOf } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { ShowbackScreen } from "@/components/costs/showback-screen";

export const generateMetadata = titled("showback");

export default pageOf("/costs/showback", ShowbackScreen);
