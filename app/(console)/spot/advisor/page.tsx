import { pick } from "es-toolkit";
import type { ReactNode } from "react";
import { forPage } from "@/app/_server/calls";
import { PageMessages } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { AdvisorScreen } from "@/components/spot/advisor-screen";
import { BLUEPRINT_IDS, loadBlueprint } from "@/lib/blueprints/registry";
import { listAccounts } from "@/lib/identity/accounts/list-accounts";
import { found } from "@/lib/platform/errors";

export const generateMetadata = titled("advisor");

export default async function AdvisorPage(): Promise<ReactNode> {
  const blueprints = await Promise.all(BLUEPRINT_IDS.map(loadBlueprint));
  const accounts = await forPage(listAccounts);
  return (
    <PageMessages page="/spot/advisor" form>
      <AdvisorScreen
        accounts={accounts.filter(({ cloud }) =>
          blueprints.some((one) => one.advisable && !one.advisable.ownHistory && one.cloud === cloud),
        )}
        advisable={BLUEPRINT_IDS.map((id, index) => ({
          id,
          ...pick(found(blueprints[index]), ["cloud", "advisable"]),
        }))
          .filter(({ advisable }) => advisable && !advisable.ownHistory)
          .map(({ id, cloud }) => ({ id, cloud }))}
      />
    </PageMessages>
  );
}
