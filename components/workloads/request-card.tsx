import { compact } from "es-toolkit";
import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ActionButton } from "@/components/actions/action-button";
import { useCannotDecide } from "@/components/runs/approval-card";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Ago, Money } from "@/components/ui/figures";
import { Unknown } from "@/components/ui/stat";
import { Facts } from "@/components/ui/table";
import { useViewer } from "@/components/data/viewer";
import type { RequestView } from "@/lib/workloads/nodes/get-workload";
import { useBoundsRows } from "./following-bounds";

/** A node action that waits for an approval. */
export function RequestCard({
  deploymentId,
  request: { id: requestId, request, summary, reasons, author, authorId, approvers, createdAt },
}: {
  deploymentId: string;
  request: RequestView;
}): ReactNode {
  const t = useTranslations("nodes.requests");
  const words = useTranslations();
  const format = useFormatter();
  const isAuthor = useViewer().userId === authorId;
  const cannotDecide = useCannotDecide(authorId, approvers);
  const { count, name: subject = "", jobs, cost } = summary;
  const bounds = useBoundsRows(summary.bounds);
  const rolls = request.kind === "roll" || request.kind === "upgrade";
  const agreed = compact([
    "deleteUnmanagedPods" in request && request.deleteUnmanagedPods && words("nodes.deleteUnmanagedPods"),
    "deleteLocalData" in request && request.deleteLocalData && words("nodes.deleteLocalData"),
    "terminate" in request && !request.terminate && t("leftRunning"),
  ]);
  const rows = compact<[string, ReactNode] | false | undefined>([
    [
      t("askedBy"),
      <>
        {author} · <Ago time={createdAt} />
      </>,
    ],
    [t("because"), format.list(reasons.map((reason) => words(`approval.reasons.${reason}`)))],
    rolls && [words("nodes.batchSize"), request.batchSize],
    request.kind === "roll" && request.surge && !cost && [t("whileRolling"), <Unknown key="unknown" />],
    cost &&
      Number(cost.hourly) > 0 && [
        rolls ? t("whileRolling") : words("nodes.priceChange"),
        <Money key="hourly" signed amount={cost.hourly} currency={cost.currency} per="hour" />,
      ],
    cost &&
      Number(cost.upfront) > 0 && [
        t("upfront"),
        <Money key="upfront" amount={cost.upfront} currency={cost.currency} />,
      ],
    jobs.length > 0 && [t("endsJobs"), jobs.join(", ")],
    agreed.length > 0 && [t("also"), format.list(agreed)],
  ]);
  const button = (decision: "approve" | "reject" | "withdraw"): ReactNode => (
    <ActionButton
      small
      variant={decision === "approve" ? "primary" : "plain"}
      {...(decision === "withdraw" ? { needs: isAuthor ? "see" : "own" } : { blocked: cannotDecide })}
      operation="reviewAction"
      input={{ deploymentId, requestId, decision }}
    >
      {t(decision)}
    </ActionButton>
  );
  return (
    <Card
      title={t("title", { kind: request.kind, count, subject })}
      aside={<Badge tone="warn">{t("waits")}</Badge>}
    >
      <Facts rows={[...rows, ...bounds]} />
      <div className="flex flex-wrap gap-2">
        {button("approve")}
        {button("reject")}
        {button("withdraw")}
      </div>
      {cannotDecide && <p className="text-xs text-dim">{cannotDecide}</p>}
    </Card>
  );
}
