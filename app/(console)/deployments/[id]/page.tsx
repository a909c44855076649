import type { Metadata } from "next";
import { cache, type ReactNode } from "react";
import { forPage } from "@/app/_server/calls";
import { PageMessages } from "@/app/_server/page-messages";
import { DeploymentScreen } from "@/components/deployments/deployment-screen";
import { getDeployment } from "@/lib/provisioning/deployments/get-deployment";

interface Props {
  params: Promise<{ id: string }>;
}

/** The title and the page ask within one request. */
const deploymentOf = cache((id: string) => forPage((ctx) => getDeployment(ctx, id)));

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: (await deploymentOf((await params).id)).name };
}

export default async function DeploymentPage({ params }: Props): Promise<ReactNode> {
  const deployment = await deploymentOf((await params).id);
  return (
    <PageMessages page="/deployments/[id]" form={deployment.blueprintId}>
      <DeploymentScreen initial={deployment} />
    </PageMessages>
  );
}
