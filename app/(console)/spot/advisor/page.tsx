import type { ReactNode } from "react";
import { forPage } from "@/app/_server/calls";
import { formMessages } from "@/app/_server/form-messages";
import { titled } from "@/app/_server/title";
import { FormWords } from "@/components/form/form-words";
import { AdvisorScreen } from "@/components/spot/advisor-screen";
import { BLUEPRINT_IDS, loadBlueprint } from "@/lib/blueprints/registry";
import { listAccounts } from "@/lib/identity/accounts/list-accounts";

export const generateMetadata = titled("advisor");

export default async function AdvisorPage(): Promise<ReactNode> {
  const blueprints = await Promise.all(BLUEPRINT_IDS.map(loadBlueprint));
  const accounts = await forPage(listAccounts);
  return (
    <FormWords messages={await formMessages()}>
      <AdvisorScreen
        accounts={accounts.filter(({ cloud }) =>
          blueprints.some((one) => one.advisable && one.cloud === cloud),
        )}
        blueprintIds={BLUEPRINT_IDS.filter((_id, index) => blueprints[index]?.advisable)}
      />
    </FormWords>
  );
}
