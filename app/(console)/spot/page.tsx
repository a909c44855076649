import type { ReactNode } from "react";
import { forPage } from "@/app/_server/calls";
import { PageMessages } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { MarketScreen } from "@/components/spot/market-screen";
import { CLOUD_PROFILES } from "@/lib/clouds/registry";
import { listAccounts } from "@/lib/identity/accounts/list-accounts";

export const generateMetadata = titled("market");

export default async function MarketPage(): Promise<ReactNode> {
  const accounts = await forPage(listAccounts);
  return (
    <PageMessages page="/spot">
      <MarketScreen
        accounts={accounts.filter(({ cloud }) => !CLOUD_PROFILES[cloud].gaps.includes("prices"))}
      />
    </PageMessages>
  );
}
