import { screenPage } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { InboxScreen } from "@/components/notifications/inbox-screen";

export const generateMetadata = titled("inbox");

export default screenPage("/inbox", InboxScreen);
