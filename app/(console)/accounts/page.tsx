import type { ReactNode } from "react";
import { forPage } from "@/app/_server/calls";
import { PageMessages } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { AccountsScreen } from "@/components/accounts/accounts-screen";
import { Permissions } from "@/components/accounts/permissions";
import { CLOUD_IDS } from "@/lib/clouds/registry";
import { listAccounts } from "@/lib/identity/accounts/list-accounts";

export const generateMetadata = titled("accounts");

export default async function AccountsPage(): Promise<ReactNode> {
  return (
    <PageMessages page="/accounts" form>
      <AccountsScreen
        initial={await forPage(listAccounts)}
        permissions={CLOUD_IDS.map((cloud) => (
          <Permissions key={cloud} cloud={cloud} />
        ))}
      />
    </PageMessages>
  );
}
