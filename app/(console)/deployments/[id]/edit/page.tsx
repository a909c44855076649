import type { ReactNode } from "react";
import { forPage } from "@/app/_server/calls";
import { PageMessages } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { WizardScreen } from "@/components/wizard/wizard-screen";
import { listAccounts } from "@/lib/identity/accounts/list-accounts";
import { getEditable } from "@/lib/provisioning/deployments/get-deployment";

export const generateMetadata = titled("edit");

interface Props {
  params: Promise<{ id: string }>;
  searchParams: Promise<{ revision?: string }>;
}

export default async function EditPage({ params, searchParams }: Props): Promise<ReactNode> {
  const [{ id }, { revision }] = await Promise.all([params, searchParams]);
  const editing = await forPage((ctx) =>
    getEditable(ctx, { id, revision: revision ? Number(revision) : undefined }),
  );
  const { blueprintId } = editing.deployment;
  return (
    <PageMessages page="/deployments/[id]/edit" form={blueprintId}>
      <WizardScreen blueprintId={blueprintId} accounts={await forPage(listAccounts)} editing={editing} />
    </PageMessages>
  );
}
