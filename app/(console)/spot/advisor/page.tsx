import type { ReactNode } from "react";
import { forPage } from "@/app/_server/calls";
import { PageMessages } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { AdvisorScreen } from "@/components/advisor/advisor-screen";
import { BLUEPRINT_IDS, loadBlueprint } from "@/lib/blueprints/registry";
import { listAccounts } from "@/lib/identity/accounts/list-accounts";

export const generateMetadata = titled("advisor");

export default async function AdvisorPage(): Promise<ReactNode> {
  const all = await Promise.all(BLUEPRINT_IDS.map(async (id) => ({ id, ...(await loadBlueprint(id)) })));
  const advisable = all
    .filter(({ advisable }) => advisable && !advisable.ownHistory)
    .map(({ id, cloud }) => ({ id, cloud }));
  const accounts = (await forPage(listAccounts)).filter(({ cloud }) =>
    advisable.some((one) => one.cloud === cloud),
  );
  return (
    <PageMessages page="/spot/advisor" form>
      <AdvisorScreen {...{ accounts, advisable }} />
    </PageMessages>
  );
}
