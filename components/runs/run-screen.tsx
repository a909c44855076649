"use client";

import { CircleStop } from "lucide-react";
import { useTranslations } from "next-intl";
import dynamic from "next/dynamic";
import type { ReactNode } from "react";
import { ActionButton } from "@/components/actions/action-button";
import { useRead } from "@/components/data/use-read";
import { RelationContext } from "@/components/data/viewer";
import { BudgetChecks } from "@/components/price/budget-checks";
import { PriceChange } from "@/components/price/price-change";
import { SandboxBadge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Skeleton } from "@/components/ui/empty";
import { Ago, Elapsed, Moment } from "@/components/ui/figures";
import { IssueText } from "@/components/ui/labelled";
import { Notice, ProblemNotice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { found } from "@/lib/platform/errors";
import { deletedIds } from "@/lib/provisioning/core/plan";
import { isBusy } from "@/lib/provisioning/core/run-states";
import type { RunView } from "@/lib/provisioning/runs/get-run";
import { ConfirmPanel } from "./confirm-panel";
import { Findings } from "./findings";
import { Lifetime } from "./lifetime";
import { PlanNotices } from "./plan-notices";
import { PlanView } from "./plan-view";
import { ResourceTree } from "./resource-tree";
import { RunBadge } from "./run-badge";
import { RunOutcome } from "./run-outcome";
import { useRunEvents } from "./use-run-events";

const ApprovalCard = dynamic(async () => (await import("./approval-card")).ApprovalCard);

const RecoveredCard = dynamic(async () => (await import("./recovered-card")).RecoveredCard);

const LogView = dynamic(async () => (await import("./log-view")).LogView, {
  ssr: false,
  loading: () => <Skeleton rows={9} />,
});

export function RunScreen({ initial }: { initial: RunView }): ReactNode {
  const t = useTranslations("run");
  // The stream reports this run's own progress. Polling shows what other people do to it.
  const { data: run = initial, error } = useRead(
    "getRun",
    { runId: initial.id },
    {
      initialData: initial,
      gcTime: 0,
      refetchOnMount: false,
      refetchInterval: ({ state }) => (state.data?.finishedAt ? false : 3000),
    },
  );
  const { id, kind, number, status, plan, deployment, confirmedAt, finishedAt, priceAfter } = run;
  const stream = useRunEvents(id, status);
  const { data: impact } = useRead(
    "getImpact",
    status === "planned" && plan && deletedIds(plan).length > 0 ? id : undefined,
    { gcTime: 0, refetchInterval: 5000 },
  );
  const { sandbox } = deployment.account;
  const log = !run.logPruned && (
    <LogView runId={id} stream={stream} fileName={`${deployment.name}-run-${number}.log`} />
  );

  return (
    <RelationContext value={deployment.relation}>
      <PageHeader
        title={t("title", { kind, number })}
        back={{ href: `/deployments/${deployment.id}`, label: deployment.name }}
        badges={
          <>
            <RunBadge run={run} />
            {sandbox && <SandboxBadge />}
          </>
        }
        detail={
          <>
            {t("byline", {
              revision: run.revision,
              author: run.trigger ? t(`triggers.${run.trigger}`) : run.author,
            })}{" "}
            · <Ago time={run.createdAt} />
            {confirmedAt && (
              <>
                {" "}
                · <Elapsed from={confirmedAt} to={finishedAt} />
              </>
            )}
            {run.reason && (
              <span className="block">
                <IssueText issue={run.reason} />
              </span>
            )}
          </>
        }
      >
        {isBusy(status) && (
          <ActionButton icon={CircleStop} needs="edit" busy={run.cancelling} operation="cancelRun" input={id}>
            {t("cancel")}
          </ActionButton>
        )}
      </PageHeader>
      <ProblemNotice error={error} />
      {run.cancelling && <Notice tone="warn">{t("cancelling")}</Notice>}
      <RunOutcome run={run} />
      {run.recovered.length > 0 && <RecoveredCard recovered={run.recovered} />}
      {run.logPruned && <Notice tone="neutral">{t("logPruned")}</Notice>}
      {status === "planned" && plan && <PlanNotices run={run} plan={plan} impact={impact} />}
      <div className="grid items-start gap-5 lg:grid-cols-[minmax(0,1fr)_23rem] lg:grid-rows-[auto_1fr]">
        <div className="min-w-0 space-y-5 empty:hidden">
          {!plan && isBusy(status) && (
            <Card title={t(kind === "recover" ? "recovering" : "planning")}>
              <Skeleton rows={4} />
            </Card>
          )}
          {plan && !confirmedAt && <PlanView plan={plan} categories={run.categories} />}
          {plan && confirmedAt && (
            <>
              <ResourceTree
                categories={run.categories}
                plan={plan}
                events={stream.events.map(({ event }) => event)}
                end={
                  stream.connection === "ended" && finishedAt
                    ? { at: finishedAt, interrupted: status === "interrupted" }
                    : undefined
                }
              />
              {log}
            </>
          )}
        </div>
        <div className="min-w-0 space-y-5 empty:hidden lg:col-start-2 lg:row-span-2 lg:row-start-1">
          <PriceChange run={run} />
          {status === "planned" && kind !== "destroy" && <Lifetime deployment={deployment} />}
          {run.until && (
            <Notice tone={plan?.notes?.scaleBackWaits ? "warn" : "neutral"}>
              <p>
                {t.rich(plan?.notes?.scaleBackWaits ? "untilWaits" : "until", {
                  at: () => <Moment time={found(run.until)} />,
                })}
              </p>
            </Notice>
          )}
          <Findings findings={run.clearance.findings} />
          <BudgetChecks budgets={run.clearance.budgets} price={priceAfter} />
          {run.clearance.reasons.length + run.clearance.reviews.length > 0 && <ApprovalCard run={run} />}
          {status === "planned" && plan && <ConfirmPanel run={run} plan={plan} />}
        </div>
        <div className="min-w-0 lg:col-start-1">
          {plan && confirmedAt ? <PlanView plan={plan} categories={run.categories} /> : log}
        </div>
      </div>
    </RelationContext>
  );
}
