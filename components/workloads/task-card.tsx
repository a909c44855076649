import { compact } from "es-toolkit";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ActionButton } from "@/components/actions/action-button";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Ago, Moment } from "@/components/ui/figures";
import { Notice, ProblemText } from "@/components/ui/notice";
import type { InputOf } from "@/lib/entry/api/calls";
import { isExclusive, isPoolTask } from "@/lib/workloads/core/names";
import type { TaskView } from "@/lib/workloads/nodes/get-workload";

type Action = InputOf<"setTaskState">["action"];

const POD_LISTS = ["refused", "terminating", "pending"] as const;

function actionsOf({ kind, state }: TaskView): Action[] {
  if (state === "stopped") return ["abandon"];
  if (isPoolTask(kind)) return [state === "paused" ? "resume" : "pause", "stop"];
  return kind === "groupRoll" ? ["stop", "abandon"] : ["abandon"];
}

function Awaited({ task: { kind, nodes, cloudTaskId } }: { task: TaskView }): ReactNode {
  const t = useTranslations("tasks");
  const left = nodes.filter(({ stage }) => stage !== "done");
  return (
    <>
      {isPoolTask(kind)
        ? left
            .filter(({ stage }) => stage !== "waiting")
            .map((node) => (
              <div key={node.id}>
                <p>{t("stage", { name: node.name, stage: node.stage })}</p>
                {POD_LISTS.map(
                  (list) =>
                    node[list]?.[0] && (
                      <p key={list} className="text-warn">
                        {t(list, { pods: node[list].join(", ") })}
                      </p>
                    ),
                )}
              </div>
            ))
        : left.length > 0 && <p>{t("awaitsNodes", { names: left.map(({ name }) => name).join(", ") })}</p>}
      {cloudTaskId && <p>{t("awaitsCloud", { id: cloudTaskId })}</p>}
    </>
  );
}

export function TaskCard({ deploymentId, task }: { deploymentId: string; task: TaskView }): ReactNode {
  const t = useTranslations("tasks");
  const { id: taskId, kind, state, nodes, problem, failure, deadline, finishedAt } = task;
  const done = nodes.filter(({ stage }) => stage === "done").length;
  const button = (action: Action): ReactNode => (
    <ActionButton
      key={action}
      small
      needs="edit"
      operation="setTaskState"
      input={{ deploymentId, taskId, action }}
    >
      {t(action)}
    </ActionButton>
  );

  if (failure && finishedAt)
    return (
      <Notice tone="bad" title={t("failed", { task: t(`kinds.${kind}`) })} action={button("dismiss")}>
        {compact([failure, problem]).map((one) => (
          <p key={one.code}>
            <ProblemText problem={one} />
          </p>
        ))}
        <p className="text-xs">
          <Ago time={finishedAt} />
        </p>
      </Notice>
    );

  return (
    <Card
      title={t(`kinds.${kind}`)}
      aside={
        <>
          <Badge tone={state === "running" ? "accent" : "warn"} busy={state !== "paused"}>
            {t(`states.${state}`)}
          </Badge>
          {actionsOf(task).map(button)}
        </>
      }
    >
      {failure && (
        <Notice tone="bad">
          <ProblemText problem={failure} />
        </Notice>
      )}
      {problem && (
        <Notice tone="warn" title={t("retrying")}>
          <ProblemText problem={problem} />
        </Notice>
      )}
      {isPoolTask(kind) && (
        <label className="block space-y-1">
          <span>{t("progress", { done, count: nodes.length })}</span>
          <progress className="block h-1.5 w-full" value={done} max={nodes.length} />
        </label>
      )}
      <div className="space-y-1.5 wrap-anywhere">
        <Awaited task={task} />
        {kind === "resize" && <p className="text-dim">{t("resizing")}</p>}
        {actionsOf(task).includes("abandon") && (
          <p className="text-dim">{t(isExclusive(kind) ? "abandonSizeHelp" : "abandonHelp")}</p>
        )}
        {deadline && state !== "paused" && (
          <p className="text-dim">{t.rich("deadline", { when: () => <Moment time={deadline} /> })}</p>
        )}
      </div>
    </Card>
  );
}
