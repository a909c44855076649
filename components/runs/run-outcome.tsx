import { RotateCw } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ActionButton } from "@/components/actions/action-button";
import { PriceTotal } from "@/components/price/price-card";
import { IssueList } from "@/components/ui/issue-list";
import { ButtonLink } from "@/components/ui/button";
import { Copyable } from "@/components/ui/copy";
import { Notice, ProblemText } from "@/components/ui/notice";
import { Facts } from "@/components/ui/table";
import type { Failure } from "@/lib/engine/types";
import type { RunView } from "@/lib/provisioning/runs/get-run";
import { ResourceTitle } from "./resource-title";

function NextSteps({ run }: { run: RunView }): ReactNode {
  const t = useTranslations("run");
  if (!run.canRetry) return <p className="text-dim">{t("superseded")}</p>;
  return (
    <div className="flex flex-wrap items-center gap-2 pt-1">
      <ActionButton variant="primary" icon={RotateCw} needs="edit" operation="retryRun" input={run.id}>
        {t("retry")}
      </ActionButton>
      {run.kind === "deploy" && (
        <ButtonLink href={`/deployments/${run.deployment.id}/edit?revision=${run.revision}`} needs="edit">
          {t("edit")}
        </ButtonLink>
      )}
      <span className="text-xs text-dim">{t("retryHelp")}</span>
    </div>
  );
}

function FailureFacts({
  failure: { reason, resource, code, requestId, message, issues, problem },
}: {
  failure: Failure;
}): ReactNode {
  const t = useTranslations();
  const rows: [string, ReactNode][] = [
    [t("run.resource"), resource && <ResourceTitle resource={resource} />],
    [t("run.code"), code && <Copyable>{code}</Copyable>],
    [t("run.requestId"), requestId && <Copyable>{requestId}</Copyable>],
    [t("run.message"), message && <span className="whitespace-pre-wrap">{message}</span>],
    [t("run.cause"), problem && <ProblemText problem={problem} />],
    [t("run.values"), issues && <IssueList issues={issues} />],
    [t("run.nextStep"), t(`failures.${reason}.next`)],
  ];
  return <Facts rows={rows.filter(([, value]) => value)} />;
}

/** What a finished run came to, and what to do next. */
export function RunOutcome({ run }: { run: RunView }): ReactNode {
  const t = useTranslations();
  const { status, failure, confirmedAt, kind, deployment } = run;
  const phase = confirmedAt ? "apply" : kind === "recover" ? "recover" : "plan";
  const open = (
    <ButtonLink small href={`/deployments/${deployment.id}`}>
      {t("run.openDeployment")}
    </ButtonLink>
  );
  if (failure) {
    return (
      <Notice tone="bad" title={t("run.failed", { phase, meaning: t(`failures.${failure.reason}.meaning`) })}>
        <FailureFacts failure={failure} />
        <NextSteps run={run} />
      </Notice>
    );
  }
  if (status === "cancelled")
    return (
      <Notice tone="warn" title={t("run.cancelled", { left: String(run.tookEffect) })} action={open}>
        {run.tookEffect && run.canRetry && deployment.price && (
          <p>
            {t.rich("run.stillBilled", {
              price: () => deployment.price && <PriceTotal price={deployment.price} per="month" />,
            })}
          </p>
        )}
        <NextSteps run={run} />
      </Notice>
    );
  if (kind === "recover" && run.recovered.some(({ outcome }) => outcome === "ambiguous"))
    return (
      <Notice tone="bad" action={open}>
        {t("run.unrecordedHelp")}
      </Notice>
    );
  if (status === "discarded")
    return (
      <Notice
        tone={run.rejected ? "warn" : "neutral"}
        title={t(run.rejected ? "run.rejected" : "run.discarded")}
        action={open}
      >
        {run.canRetry && <NextSteps run={run} />}
      </Notice>
    );
  return (
    status === "succeeded" && (
      <Notice
        tone="good"
        title={confirmedAt || kind === "recover" ? t("run.succeeded", { kind }) : t("run.noChanges")}
        action={open}
      />
    )
  );
}
