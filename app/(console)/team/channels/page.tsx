import { screenPage } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { ChannelsScreen } from "@/components/notifications/channels-screen";

export const generateMetadata = titled("channels");

export default screenPage("/team/channels", ChannelsScreen);
