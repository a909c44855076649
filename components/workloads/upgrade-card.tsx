import { useTranslations } from "next-intl";
import dynamic from "next/dynamic";
import type { ReactNode } from "react";
import { ActionButton } from "@/components/actions/action-button";
import type { DeploymentProps } from "@/components/data/deployment-props";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { DialogButton } from "@/components/ui/dialog";
import { Link } from "@/components/ui/link";
import { Notice, ProblemText, RuleIssues } from "@/components/ui/notice";
import type { Upgrade, UpgradeStep } from "@/lib/workloads/core/upgrade";
import type { TaskView, WorkloadView } from "@/lib/workloads/nodes/get-workload";

const UpgradeDialog = dynamic(async () => (await import("./upgrade-dialog")).UpgradeDialog);

const TONES = { waiting: "neutral", running: "accent", done: "good", failed: "bad" } as const;

function pageOf(step: UpgradeStep): string | undefined {
  if (step.kind === "roll") return `/deployments/${step.deploymentId}?tab=nodes`;
  return step.kind === "controlPlane" && step.startedId ? `/runs/${step.startedId}` : undefined;
}

function Steps({ task, upgrade: { steps, version } }: { task: TaskView; upgrade: Upgrade }): ReactNode {
  const t = useTranslations("pools");
  const current = steps.find(({ state }) => state !== "done");
  const problem = task.failure ?? task.problem;
  return (
    <>
      <ol className="space-y-1.5">
        {steps.map((step, index) => {
          const state = task.failure && step === current ? "failed" : step.state;
          const [href, words] = [
            pageOf(step),
            t(`steps.${step.kind}`, { version, name: "name" in step ? step.name : "" }),
          ];
          return (
            <li key={index} className="flex items-center gap-2">
              <Badge tone={TONES[state]} busy={state === "running"}>
                {t(`states.${state}`)}
              </Badge>
              {href ? (
                <Link className="link" href={href}>
                  {words}
                </Link>
              ) : (
                words
              )}
            </li>
          );
        })}
      </ol>
      {problem && (
        <Notice tone={task.failure ? "bad" : "warn"}>
          <ProblemText problem={problem} />
          <RuleIssues problem={problem} />
        </Notice>
      )}
    </>
  );
}

/** ACK takes one version at a time, and wants the pools on it before the next. */
export function UpgradeCard({
  deployment,
  workload,
  version,
}: DeploymentProps & { workload: WorkloadView; version: string }): ReactNode {
  const t = useTranslations("pools");
  const { upgrades, pools, tasks } = workload;
  const [task] = tasks;
  const behind = pools.filter(({ versions }) => versions.some((one) => one !== version)).length;
  const offer = (target: string, label: string): ReactNode => (
    <DialogButton
      key={target}
      small
      variant="primary"
      needs="edit"
      name={`upgrade:${target}`}
      dialog={<UpgradeDialog {...{ deployment, workload }} version={target} />}
    >
      {label}
    </DialogButton>
  );
  return (
    <Card
      title={t("upgrade")}
      aside={
        task && (
          <ActionButton
            small
            needs="edit"
            operation="setTaskState"
            input={{
              deploymentId: deployment.id,
              taskId: task.id,
              action: task.finished ? "dismiss" : "abandon",
            }}
          >
            {t(task.finished ? "dismiss" : "stop")}
          </ActionButton>
        )
      }
    >
      <p>
        {t("controlPlane", { version, newest: String(upgrades.length === 0) })}{" "}
        {t("behind", { count: behind })}
      </p>
      {task?.upgrade && <Steps task={task} upgrade={task.upgrade} />}
      {(!task || task.finished) && (
        <div className="flex flex-wrap gap-2 empty:hidden">
          {behind > 0
            ? offer(version, t("upgradePools", { version }))
            : upgrades.map((next) => offer(next, t("upgradeTo", { version: next })))}
        </div>
      )}
    </Card>
  );
}
