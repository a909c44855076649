import type { Metadata } from "next";
import { cache, type ReactNode } from "react";
import { forPage } from "@/app/_server/calls";
import { PageMessages } from "@/app/_server/page-messages";
import { RunScreen } from "@/components/runs/run-screen";
import { getRun } from "@/lib/provisioning/runs/get-run";

/** The title and the page ask within one request. */
const runOf = cache((id: string) => forPage((ctx) => getRun(ctx, { runId: id })));

interface Props {
  params: Promise<{ id: string }>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  const { deployment, number } = await runOf((await params).id);
  return { title: `${deployment.name} #${number}` };
}

export default async function RunPage({ params }: Props): Promise<ReactNode> {
  const run = await runOf((await params).id);
  return (
    <PageMessages page="/runs/[id]" form={run.deployment.blueprintId}>
      <RunScreen key={run.id} initial={run} />
    </PageMessages>
  );
}
