import type { ReactNode } from "react";
import { forPage } from "@/app/_server/calls";
import { PageMessages } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { WizardScreen } from "@/components/wizard/wizard-screen";
import { listAccounts } from "@/lib/identity/accounts/list-accounts";
import { getStartingPoint } from "@/lib/provisioning/deployments/starting-point";

export const generateMetadata = titled("new");

interface Props {
  params: Promise<{ blueprintId: string }>;
  searchParams: Promise<{ from?: string; template?: string; advice?: string }>;
}

export default async function WizardPage({ params, searchParams }: Props): Promise<ReactNode> {
  const [{ blueprintId }, start] = await Promise.all([params, searchParams]);
  const startingPoint = await forPage((ctx) => getStartingPoint(ctx, { ...start, blueprintId }));
  return (
    <PageMessages page="/new/[blueprintId]" form={blueprintId}>
      <WizardScreen
        blueprintId={blueprintId}
        accounts={await forPage(listAccounts)}
        startingPoint={startingPoint}
      />
    </PageMessages>
  );
}
