import { round } from "es-toolkit";
import { RefreshCw } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useAction } from "@/components/data/use-action";
import { useRead } from "@/components/data/use-read";
import { useDialog } from "@/components/data/use-search-param";
import { useTyped } from "@/components/data/use-typed";
import type { DialogProps } from "@/components/data/dialog-props";
import { DaysFilter } from "@/components/spot/days-filter";
import { Badge, SandboxBadge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Money, Percent } from "@/components/ui/figures";
import { CheckField, TextField } from "@/components/ui/labelled";
import { ListCard } from "@/components/ui/list-card";
import { PagedTable } from "@/components/ui/table";
import type { WorkloadKind } from "@/lib/blueprints/blueprint";
import type { Capacity, KubernetesNode } from "@/lib/clouds/controls";
import type { DeploymentView } from "@/lib/provisioning/deployments/get-deployment";
import type { NodeView } from "@/lib/workloads/nodes/list-nodes";
import { DRAIN_DEFAULTS, DrainFields } from "./drain-fields";
import { GatedDialog } from "./gated-dialog";
import { NodeMenu } from "./node-menu";
import { QueueCard } from "./queue-card";
import { RequestCard } from "./request-card";
import { TaskCard } from "./task-card";
import { WithWorkload } from "./with-workload";

const TONES = {
  starting: "accent",
  up: "good",
  busy: "accent",
  idle: "neutral",
  stopping: "warn",
  stopped: "neutral",
  down: "bad",
} as const;

function RollDialog({
  deployment: { id, name, workload, protected: isProtected },
  nodes,
  onClose,
}: DialogProps & { nodes: NodeView[] }): ReactNode {
  const t = useTranslations("nodes");
  const action = useAction("rollNodes", onClose);
  const outdated = nodes.filter((node) => node.outdated.length > 0);
  const form = useTyped(
    { ...DRAIN_DEFAULTS, deploymentId: id, batchSize: "1", graceSeconds: "300", all: outdated.length === 0 },
    action,
  );
  const { values, set, text } = form;
  return (
    <GatedDialog
      nameToType={isProtected ? name : undefined}
      danger
      title={t("roll")}
      submit={t("startRoll")}
      {...{ action, onClose }}
      input={values}
    >
      <p>{workload === "pods" ? t("rollPoolHelp", { outdated: outdated.length }) : t("rollGroupHelp")}</p>
      <TextField label={t("batchSize")} inputMode="numeric" {...text("batchSize")} />
      {workload === "pods" ? (
        <>
          <CheckField label={t("rollAll")} checked={values.all} onChange={(all) => set({ all })} />
          <DrainFields nodes={values.all ? nodes : outdated} form={form} />
        </>
      ) : (
        <TextField label={t("graceSeconds")} inputMode="numeric" {...text("graceSeconds")} />
      )}
    </GatedDialog>
  );
}

function State({
  node: { state, jobs, kubernetes, outdated },
  kind,
}: {
  node: NodeView;
  kind: WorkloadKind | undefined;
}): ReactNode {
  const t = useTranslations("nodes");
  const shown =
    state !== "up"
      ? state
      : kind === "jobs"
        ? jobs.length > 0
          ? "busy"
          : "idle"
        : kubernetes?.ready === false
          ? "down"
          : state;
  return (
    <span className="flex gap-1">
      <Badge tone={TONES[shown]} busy={shown === "starting" || shown === "stopping"}>
        {t(`states.${shown}`)}
      </Badge>
      {kubernetes?.cordoned && <Badge tone="warn">{t("cordoned")}</Badge>}
      {kind !== "instances" &&
        outdated.map((cause) => (
          <Badge key={cause} tone="warn">
            {t(`outdated.${cause}`)}
          </Badge>
        ))}
    </span>
  );
}

function Requests({ node }: { node: KubernetesNode | undefined }): ReactNode {
  const t = useTranslations("nodes");
  const of = (key: keyof Capacity): ReactNode =>
    node &&
    t("requested", {
      requested: round(node.requested[key], 1),
      allocatable: round(node.allocatable[key], 1),
    });
  return (
    <>
      <td className="tabular-nums">{node?.pods ?? "–"}</td>
      <td className="tabular-nums">
        {of("cpu") ?? "–"}
        {node && node.allocatable.gpu > 0 && <span className="block text-xs text-dim">GPU {of("gpu")}</span>}
      </td>
      <td className="tabular-nums">{of("memory") ?? "–"}</td>
      <td>{node?.version ?? "–"}</td>
    </>
  );
}

export function NodesTab({ deployment }: { deployment: DeploymentView }): ReactNode {
  const t = useTranslations("nodes");
  const { id, workload: kind, account } = deployment;
  const query = useRead("nodes", id);
  const [dialog, open, onClose] = useDialog();
  const outdated = query.data?.filter((node) => node.outdated.length > 0).length ?? 0;
  const own =
    kind === "jobs"
      ? (["queue", "jobs"] as const)
      : kind === "pods"
        ? (["pods", "cpu", "memory", "version"] as const)
        : [];

  return (
    <WithWorkload deployment={deployment}>
      {({ queues, tasks, requests, rolls = [] }) => (
        <>
          {requests.map((request) => (
            <RequestCard key={request.id} deploymentId={id} request={request} />
          ))}
          {tasks.map((task) => (
            <TaskCard key={task.id} deploymentId={id} task={task} />
          ))}
          {queues.length > 0 && (
            <div className="w-40">
              <DaysFilter />
            </div>
          )}
          {queues.map((queue) => (
            <QueueCard key={queue.name} {...{ deployment, queue }} />
          ))}
          <ListCard
            title={t("title")}
            query={query}
            empty={t("empty")}
            columns={(["node", "state", "type", ...own, "price"] as const).map((column) =>
              t(`columns.${column}`),
            )}
            aside={
              <>
                {account.sandbox && <SandboxBadge />}
                {(kind === "pods" || kind === "group") && (
                  <Button
                    small
                    icon={RefreshCw}
                    variant={outdated > 0 ? "primary" : "plain"}
                    needs="edit"
                    onClick={() => open("roll")}
                  >
                    {t("roll")}
                  </Button>
                )}
              </>
            }
          >
            {(node) => (
              <tr key={node.id}>
                <td title={node.id}>{node.name}</td>
                <td>
                  <State {...{ node, kind }} />
                </td>
                <td title={node.image}>{node.instanceType}</td>
                {kind === "jobs" && (
                  <>
                    <td>{node.group}</td>
                    <td className="max-w-64 truncate">{node.jobs.map(({ name }) => name).join(", ")}</td>
                  </>
                )}
                {kind === "pods" && <Requests node={node.kubernetes} />}
                <td>
                  {node.hourly && node.currency && (node.state !== "stopped" || node.keepsCharging) ? (
                    <Money amount={node.hourly} currency={node.currency} per="hour" />
                  ) : (
                    "–"
                  )}
                </td>
                <td className="w-0">
                  <NodeMenu {...{ deployment, node }} />
                </td>
              </tr>
            )}
          </ListCard>
          {rolls.length > 0 && (
            <Card flush title={t("rolls")}>
              <PagedTable
                label={t("rolls")}
                columns={[t("rollId"), t("columns.state"), t("progress")]}
                rows={rolls}
              >
                {({ id, status, percent }) => (
                  <tr key={id}>
                    <td className="font-mono text-xs">{id}</td>
                    <td>{status}</td>
                    <td>
                      <Percent share={percent / 100} />
                    </td>
                  </tr>
                )}
              </PagedTable>
            </Card>
          )}
          {dialog === "roll" && <RollDialog nodes={query.data ?? []} {...{ deployment, onClose }} />}
        </>
      )}
    </WithWorkload>
  );
}
