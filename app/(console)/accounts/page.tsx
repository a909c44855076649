import type { ReactNode } from "react";
import { forPage } from "@/app/_server/calls";
import { formMessages } from "@/app/_server/form-messages";
import { titled } from "@/app/_server/title";
import { AccountsScreen } from "@/components/accounts/accounts-screen";
import { FormWords } from "@/components/form/form-words";
import { listAccounts } from "@/lib/identity/accounts/list-accounts";

export const generateMetadata = titled("accounts");

export default async function AccountsPage(): Promise<ReactNode> {
  return (
    <FormWords messages={await formMessages()}>
      <AccountsScreen initial={await forPage(listAccounts)} />
    </FormWords>
  );
}
