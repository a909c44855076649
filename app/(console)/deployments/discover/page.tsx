import type { ReactNode } from "react";
import { forPage } from "@/app/_server/calls";
import { PageMessages } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { DiscoveryScreen } from "@/components/discovery/discovery-screen";
import { listAccounts } from "@/lib/identity/accounts/list-accounts";

export const generateMetadata = titled("discover");

export default async function DiscoverPage(): Promise<ReactNode> {
  return (
    <PageMessages page="/deployments/discover">
      <DiscoveryScreen accounts={await forPage(listAccounts)} />
    </PageMessages>
  );
}
