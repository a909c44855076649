import { keepPreviousData } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ChartCard } from "@/components/charts/chart-card";
import { type Series, seriesColor } from "@/components/charts/series";
import { problemOf } from "@/components/data/call";
import { useAction } from "@/components/data/use-action";
import { useRead } from "@/components/data/use-read";
import { closeDialog } from "@/components/data/use-search-param";
import { useTyped } from "@/components/data/use-typed";
import type { DeploymentProps } from "@/components/data/deployment-props";
import { useDays } from "@/components/spot/days-filter";
import { Card } from "@/components/ui/card";
import { DialogButton } from "@/components/ui/dialog";
import { CheckField, TextField } from "@/components/ui/labelled";
import { Stat, Stats, Unknown } from "@/components/ui/stat";
import type { DeploymentView } from "@/lib/provisioning/deployments/get-deployment";
import type { QueueView } from "@/lib/workloads/nodes/get-workload";
import { GatedDialog } from "./gated-dialog";

const PARTS = ["busy", "idle", "starting"] as const;

function AddDialog({ deployment: { id }, queue }: DeploymentProps & { queue: QueueView }): ReactNode {
  const t = useTranslations("nodes");
  const action = useAction("addNodes", closeDialog);
  const { values, field } = useTyped(
    { deploymentId: id, queue: queue.name, count: "1", buySubscription: false },
    action,
  );
  // Only the cloud knows how a queue's nodes are paid for, so its answer brings up the question.
  const isSubscription =
    values.buySubscription || (action.error && problemOf(action.error).code === "buysSubscription");
  return (
    <GatedDialog title={t("addTo", { queue: queue.name })} submit={t("add")} action={action} input={values}>
      <TextField
        label={t("count")}
        help={t(queue.most === undefined ? "addFixedHelp" : "addHelp")}
        inputMode="numeric"
        {...field("count")}
      />
      {isSubscription && <CheckField label={t("buySubscription")} {...field("buySubscription")} />}
    </GatedDialog>
  );
}

export function QueueCard({
  deployment,
  queue,
}: {
  deployment: DeploymentView;
  queue: QueueView;
}): ReactNode {
  const t = useTranslations("nodes");
  const { name, least = 0, most } = queue;
  const history =
    useRead(
      "getQueueHistory",
      { deploymentId: deployment.id, queue: name, days: useDays() },
      { placeholderData: keepPreviousData },
    ).data ?? [];
  const series: Series[] = [
    ...PARTS.map((part, index): Series => ({
      label: t(`states.${part}`),
      kind: "area",
      color: seriesColor(index),
    })),
    ...(most === undefined ? [] : [{ label: t("limit"), kind: "mark", color: "var(--ink)" } as const]),
  ];
  const rows = history.map((sample) => ({
    x: sample.at,
    values: [...PARTS.map((part) => sample[part]), sample.most].slice(0, series.length),
  }));

  return (
    <div className="grid items-start gap-5 lg:grid-cols-[24rem_minmax(0,1fr)]">
      <Card
        title={t("queue", { name })}
        aside={
          <DialogButton
            small
            icon={Plus}
            needs="edit"
            name={`add:${name}`}
            dialog={<AddDialog {...{ deployment, queue }} />}
          >
            {t("add")}
          </DialogButton>
        }
      >
        <Stats>
          {PARTS.map((part) => (
            <Stat key={part} label={t(`states.${part}`)}>
              {queue[part]}
            </Stat>
          ))}
          <Stat label={t("limits")}>{most === undefined ? <Unknown /> : `${least}–${most}`}</Stat>
        </Stats>
      </Card>
      <ChartCard
        title={t("history", { name })}
        fileName={`queue-${name}`}
        sandbox={deployment.account.sandbox}
        data={{ series, rows }}
      />
    </div>
  );
}
