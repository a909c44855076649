import type { ReactNode } from "react";
import { forPage } from "@/app/_server/calls";
import { titled } from "@/app/_server/title";
import { MarketScreen } from "@/components/spot/market-screen";
import { listAccounts } from "@/lib/identity/accounts/list-accounts";

export const generateMetadata = titled("market");

export default async function MarketPage(): Promise<ReactNode> {
  return <MarketScreen accounts={await forPage(listAccounts)} />;
}
