import type { ReactNode } from "react";
import { forPage } from "@/app/_server/calls";
import { formMessages } from "@/app/_server/form-messages";
import { titledBy } from "@/app/_server/title";
import { FormWords } from "@/components/form/form-words";
import { RunScreen } from "@/components/runs/run-screen";
import { getRun } from "@/lib/runs/get-run";

export const generateMetadata = titledBy(async (ctx, id) => {
  const { deployment, number } = await getRun(ctx, id);
  return `${deployment.name} #${number}`;
});

export default async function RunPage({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const run = await forPage(async (ctx) => getRun(ctx, (await params).id));
  return (
    <FormWords messages={await formMessages(run.deployment.blueprintId)}>
      <RunScreen key={run.id} initial={run} />
    </FormWords>
  );
}
