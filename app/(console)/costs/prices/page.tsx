import type { ReactNode } from "react";
import { forPage } from "@/app/_server/calls";
import { PageMessages } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { PricesScreen } from "@/components/costs/prices-screen";
import { listAccounts } from "@/lib/identity/accounts/list-accounts";

export const generateMetadata = titled("prices");

export default async function PricesPage(): Promise<ReactNode> {
  return (
    <PageMessages page="/costs/prices">
      <PricesScreen accounts={await forPage(listAccounts)} />
    </PageMessages>
  );
}
