import type { ReactNode } from "react";
import { forPage } from "@/app/_server/calls";
import { formMessages } from "@/app/_server/form-messages";
import { titledBy } from "@/app/_server/title";
import { DeploymentScreen } from "@/components/deployments/deployment-screen";
import { FormWords } from "@/components/form/form-words";
import { getDeployment } from "@/lib/deployments/get-deployment";
import { summaryOf } from "@/lib/deployments/summaries";

export const generateMetadata = titledBy(async (ctx, id) => (await summaryOf(ctx, id)).name);

export default async function DeploymentPage({
  params,
}: {
  params: Promise<{ id: string }>;
}): Promise<ReactNode> {
  const deployment = await forPage(async (ctx) => getDeployment(ctx, (await params).id));
  return (
    <FormWords messages={await formMessages(deployment.blueprintId)}>
      <DeploymentScreen initial={deployment} />
    </FormWords>
  );
}
