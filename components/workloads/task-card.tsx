import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ActionButton } from "@/components/actions/action-button";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Notice, ProblemText } from "@/components/ui/notice";
import type { InputOf } from "@/lib/entry/api/calls";
import type { TaskView } from "@/lib/workloads/nodes/get-workload";

export function TaskCard({
  deploymentId,
  task: { kind, state, nodes, problem, finished },
}: {
  deploymentId: string;
  task: TaskView;
}): ReactNode {
  const t = useTranslations("tasks");
  const done = nodes.filter(({ stage }) => stage === "done").length;
  const steer = (action: InputOf<"steerTask">["action"]): ReactNode => (
    <ActionButton small needs="deploy" operation="steerTask" input={{ deploymentId, action }}>
      {t(action)}
    </ActionButton>
  );
  if (finished) return null;

  return (
    <Card
      title={t(`kinds.${kind}`)}
      aside={
        <>
          <Badge tone={state === "running" ? "accent" : "warn"} busy={state !== "paused"}>
            {t(`states.${state}`)}
          </Badge>
          {state !== "stopped" && kind !== "resize" && (
            <>
              {steer(state === "paused" ? "resume" : "pause")}
              {steer("stop")}
            </>
          )}
        </>
      }
    >
      {problem && (
        <Notice tone="warn" title={t("retrying")}>
          <ProblemText problem={problem} />
        </Notice>
      )}
      {kind === "resize" ? (
        <p className="text-dim">{t("resizing")}</p>
      ) : (
        <label className="block space-y-1">
          <span>{t("progress", { done, count: nodes.length })}</span>
          <progress className="block h-1.5 w-full accent-accent" value={done} max={nodes.length} />
        </label>
      )}
      {nodes
        .filter(({ stage }) => stage !== "waiting" && stage !== "done")
        .map(({ id, name, stage, refused = [] }) => (
          <p key={id} className="wrap-anywhere">
            {t("stage", { name, stage })}{" "}
            {refused.length > 0 && (
              <span className="text-warn">{t("refused", { pods: refused.join(", ") })}</span>
            )}
          </p>
        ))}
    </Card>
  );
}
