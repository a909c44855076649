import type { ReactNode } from "react";
import { forPage } from "@/app/_server/calls";
import { titled } from "@/app/_server/title";
import { FormWords } from "@/components/form/form-words";
import { WizardScreen } from "@/components/wizard/wizard-screen";
import { formMessages } from "@/i18n/messages";
import { listAccounts } from "@/lib/accounts/list-accounts";
import { loadBlueprint } from "@/lib/blueprints/registry";

export const generateMetadata = titled("new");

export default async function WizardPage({
  params,
}: {
  params: Promise<{ blueprintId: string }>;
}): Promise<ReactNode> {
  const { blueprintId } = await params;
  await forPage(() => loadBlueprint(blueprintId));
  return (
    <FormWords messages={await formMessages(blueprintId)}>
      <WizardScreen blueprintId={blueprintId} accounts={await forPage(listAccounts)} />
    </FormWords>
  );
}
