import type { ReactNode } from "react";
import { titled } from "@/app/_server/title";
import { InboxScreen } from "@/components/notifications/inbox-screen";

export const generateMetadata = titled("inbox");

export default function InboxPage(): ReactNode {
  return <InboxScreen />;
}
