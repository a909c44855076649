import type { ReactNode } from "react";
import { PageMessages } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { ChannelsScreen } from "@/components/notifications/channels-screen";

export const generateMetadata = titled("channels");

export default function ChannelsPage(): ReactNode {
  return (
    <PageMessages page="/team/channels">
      <ChannelsScreen />
    </PageMessages>
  );
}
