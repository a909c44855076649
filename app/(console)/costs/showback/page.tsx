import type { ReactNode } from "react";
import { PageMessages } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { ShowbackScreen } from "@/components/costs/showback-screen";

export const generateMetadata = titled("showback");

export default function ShowbackPage(): ReactNode {
  return (
    <PageMessages page="/costs/showback">
      <ShowbackScreen />
    </PageMessages>
  );
}
