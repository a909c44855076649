import type { ReactNode } from "react";
import { forPage } from "@/app/_server/calls";
import { PageMessages } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { ImportScreen } from "@/components/wizard/import-screen";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { listAccounts } from "@/lib/identity/accounts/list-accounts";

export const generateMetadata = titled("import");

export default async function ImportPage({
  params,
}: {
  params: Promise<{ blueprintId: string }>;
}): Promise<ReactNode> {
  const { blueprintId } = await params;
  await forPage(() => loadBlueprint(blueprintId));
  return (
    <PageMessages page="/new/[blueprintId]/import">
      <ImportScreen blueprintId={blueprintId} accounts={await forPage(listAccounts)} />
    </PageMessages>
  );
}
