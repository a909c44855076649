import type { ReactNode } from "react";
import { forPage } from "@/app/_server/calls";
import { formMessages } from "@/app/_server/form-messages";
import { titled } from "@/app/_server/title";
import { FormWords } from "@/components/form/form-words";
import { AdvisorScreen } from "@/components/spot/advisor-screen";
import { listAccounts } from "@/lib/accounts/list-accounts";
import { BLUEPRINT_IDS, loadBlueprint } from "@/lib/blueprints/registry";

export const generateMetadata = titled("advisor");

export default async function AdvisorPage(): Promise<ReactNode> {
  const blueprints = await Promise.all(BLUEPRINT_IDS.map(loadBlueprint));
  return (
    <FormWords messages={await formMessages()}>
      <AdvisorScreen
        accounts={await forPage(listAccounts)}
        blueprintIds={BLUEPRINT_IDS.filter((_id, index) => blueprints[index]?.advisable)}
      />
    </FormWords>
  );
}
