import type { UseQueryResult } from "@tanstack/react-query";
import clsx from "clsx";
import { differenceBy, isNil, keyBy, round } from "es-toolkit";
import { RefreshCw } from "lucide-react";
import { useTranslations } from "next-intl";
import dynamic from "next/dynamic";
import type { ReactNode } from "react";
import { CsvButton } from "@/components/charts/csv-button";
import { type Cell, numberCell } from "@/components/data/csv";
import { useRead } from "@/components/data/use-read";
import { Badge, SandboxBadge } from "@/components/ui/badge";
import { DialogButton } from "@/components/ui/dialog";
import { Ago, Money, Percent } from "@/components/ui/figures";
import { ListCard } from "@/components/ui/list-card";
import { Unknown } from "@/components/ui/stat";
import type { WorkloadKind } from "@/lib/blueprints/blueprint";
import type { Capacity, KubernetesNode } from "@/lib/clouds/controls";
import type { FleetView } from "@/lib/monitoring/spot/get-fleet";
import type { DeploymentView } from "@/lib/provisioning/deployments/get-deployment";
import type { NodeView } from "@/lib/workloads/nodes/list-nodes";

const NodeMenu = dynamic(async () => (await import("./node-menu")).NodeMenu);

const RollDialog = dynamic(async () => (await import("./roll-dialog")).RollDialog);

const TONES = {
  starting: "accent",
  up: "good",
  busy: "accent",
  idle: "neutral",
  stopping: "warn",
  stopped: "neutral",
  down: "bad",
} as const;

/** The workload's collection knows a worker's state and work. The fleet's knows the billing of every machine, managers too. */
interface Row {
  id: string;
  name: string;
  worker?: NodeView;
  machine?: FleetView["nodes"][number];
}

function rowsOf(workers: NodeView[], machines: FleetView["nodes"]): Row[] {
  const machineOf = keyBy(machines, ({ id }) => id);
  const others = differenceBy(machines, workers, ({ id }) => id);
  return [
    ...workers.map((worker) => ({ id: worker.id, name: worker.name, worker, machine: machineOf[worker.id] })),
    ...others.map((machine) => ({ id: machine.id, name: machine.name, machine })),
  ];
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
    <>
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
    </>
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

function NodePrice({ row: { worker, machine } }: { row: Row }): ReactNode {
  const t = useTranslations("nodes");
  const { hourly, currency } = worker ?? machine ?? {};
  if (worker?.state === "stopped" && !worker.keepsCharging) return "–";
  if (hourly && currency) return <Money amount={hourly} currency={currency} per="hour" />;
  return machine?.billing === "subscription" ? t("prepaid") : <Unknown />;
}

function NodeRow({ deployment, row }: { deployment: DeploymentView; row: Row }): ReactNode {
  const t = useTranslations("nodes");
  const fleet = useTranslations("fleet");
  const { id, name, worker, machine } = row;
  const kind = deployment.workload;
  return (
    <tr>
      <td title={id}>
        {name}
        {machine && (
          <span className="block text-xs text-dim">
            {t.rich("started", { ago: () => <Ago time={machine.startedAt} /> })}
          </span>
        )}
      </td>
      <td>
        <span className="flex flex-wrap gap-1">
          {worker ? <State node={worker} kind={kind} /> : <Badge tone="good">{t("states.up")}</Badge>}
          {machine?.ending && <Badge tone="bad">{t("reclaiming")}</Badge>}
        </span>
      </td>
      <td title={worker?.image}>
        {worker?.instanceType ?? machine?.instanceType}
        <span className="block text-xs text-dim">{machine?.zone}</span>
      </td>
      {kind === "jobs" && (
        <>
          <td>{worker?.group}</td>
          <td className="max-w-64 truncate">{worker?.jobs.map(({ name }) => name).join(", ")}</td>
        </>
      )}
      {kind === "pods" && <Requests node={worker?.kubernetes} />}
      <td>{isNil(machine?.cpuUse) ? "–" : <Percent share={machine.cpuUse / 100} />}</td>
      <td>
        <NodePrice row={row} />
        {machine && (
          <span className={clsx("block text-xs", machine.fallback ? "text-warn" : "text-dim")}>
            {fleet(machine.fallback ? "events.fallback" : `billings.${machine.billing}`)}
          </span>
        )}
      </td>
      <td className="w-0">{worker && <NodeMenu deployment={deployment} node={worker} />}</td>
    </tr>
  );
}

const OWN_COLUMNS = { jobs: ["queue", "jobs"], pods: ["pods", "cpu", "memory", "version"] } as const;
const CSV_COLUMNS = [
  "id",
  "node",
  "billing",
  "type",
  "zone",
  "price",
  "cpuUse",
  "started",
  "currency",
] as const;

export function NodesCard({
  deployment,
  fleet,
}: {
  deployment: DeploymentView;
  fleet: UseQueryResult<FleetView | null>;
}): ReactNode {
  const t = useTranslations("nodes");
  const billings = useTranslations("fleet.billings");
  const { id, workload: kind, account } = deployment;
  const listsWorkers = hasWorkers(kind);
  const { data: workers, error } = useRead("listNodes", listsWorkers ? id : undefined);
  const isRead = listsWorkers ? workers : !fleet.isPending;
  const rows = rowsOf(workers ?? [], fleet.data?.nodes ?? []);
  const own = kind === "jobs" || kind === "pods" ? OWN_COLUMNS[kind] : [];
  const csv = (): Cell[][] => [
    CSV_COLUMNS.map((column) => t(`columns.${column}`)),
    ...rows.map(({ id, name, worker, machine }) => {
      const { instanceType, hourly = null, currency } = machine ?? worker ?? {};
      const { billing, zone, cpuUse, startedAt } = machine ?? {};
      return [
        id,
        name,
        billing && billings(billing),
        instanceType,
        zone,
        numberCell(hourly),
        cpuUse,
        startedAt,
        currency,
      ];
    }),
  ];
  return (
    <ListCard
      title={t("title")}
      query={{ data: isRead ? rows : undefined, error: error ?? fleet.error }}
      empty={t(kind === "pools" ? "inPools" : "empty")}
      columns={(["node", "state", "type", ...own, "cpuUse", "price"] as const).map((column) =>
        t(`columns.${column}`),
      )}
      aside={
        <>
          {account.sandbox && <SandboxBadge />}
          {(kind === "pods" || kind === "group") && (
            <DialogButton
              small
              icon={RefreshCw}
              variant={workers?.some(({ outdated }) => outdated.length > 0) ? "primary" : "plain"}
              needs="edit"
              name="roll"
              dialog={<RollDialog nodes={workers ?? []} deployment={deployment} />}
            >
              {t("roll")}
            </DialogButton>
          )}
          <CsvButton name={account.sandbox ? "sandbox-nodes" : "nodes"} rows={csv} />
        </>
      }
    >
      {(row) => <NodeRow key={row.id} {...{ deployment, row }} />}
    </ListCard>
  );
}

/** An ACK cluster's workers belong to its pools, and storage has none. */
export function hasWorkers(kind: WorkloadKind | undefined): boolean {
  return kind !== undefined && kind !== "pools";
}
