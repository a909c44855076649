import type { ReactNode } from "react";
import { PageMessages } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { InboxScreen } from "@/components/notifications/inbox-screen";

export const generateMetadata = titled("inbox");

export default function InboxPage(): ReactNode {
  return (
    <PageMessages page="/inbox">
      <InboxScreen />
    </PageMessages>
  );
}
