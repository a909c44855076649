"use client";

import { useTranslations } from "next-intl";
import dynamic from "next/dynamic";
import { Tabs } from "radix-ui";
import type { ComponentType, ReactNode } from "react";
import { useBlueprintTitle } from "@/components/data/use-blueprint";
import { useRead } from "@/components/data/use-read";
import { useSearchParam } from "@/components/data/use-search-param";
import { RelationContext } from "@/components/data/viewer";
import { SandboxBadge } from "@/components/ui/badge";
import { ProblemNotice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import type { WorkloadKind } from "@/lib/blueprints/blueprint";
import type { AppMessages } from "@/lib/identity/core/messages";
import type { DeploymentView } from "@/lib/provisioning/deployments/get-deployment";
import { Attention } from "./attention";
import { DeploymentActions } from "./deployment-actions";
import { ResourcesTab, RevisionsTab, RunsTab } from "./history-tabs";
import { OverviewTab } from "./overview-tab";
import { pollInterval } from "./polling";

import { StatusBadges } from "./status-badge";

interface Tab {
  name: keyof AppMessages["deployment"]["tabs"];
  View: ComponentType<{ deployment: DeploymentView }>;
  /** Only these have it. */
  kinds?: WorkloadKind[];
}

const TABS: Tab[] = [
  { name: "overview", View: OverviewTab },
  {
    name: "jobs",
    View: dynamic(async () => (await import("../workloads/jobs-tab")).JobsTab),
    kinds: ["jobs"],
  },
  {
    name: "nodes",
    View: dynamic(async () => (await import("../workloads/nodes-tab")).NodesTab),
    kinds: ["jobs", "pods", "group", "instances"],
  },
  {
    name: "pools",
    View: dynamic(async () => (await import("../workloads/pools-tab")).PoolsTab),
    kinds: ["pools"],
  },
  {
    name: "users",
    View: dynamic(async () => (await import("../workloads/users-tab")).UsersTab),
    kinds: ["jobs"],
  },
  {
    name: "usage",
    View: dynamic(async () => (await import("../workloads/usage-tab")).UsageTab),
    kinds: ["jobs", "pods"],
  },
  { name: "fleet", View: dynamic(async () => (await import("../spot/fleet-tab")).FleetTab) },
  { name: "resources", View: ResourcesTab },
  { name: "revisions", View: RevisionsTab },
  { name: "runs", View: RunsTab },
  { name: "state", View: dynamic(async () => (await import("./state-tab")).StateTab) },
];

export function DeploymentScreen({ initial }: { initial: DeploymentView }): ReactNode {
  const t = useTranslations();

  const [asked, setTab] = useSearchParam("tab");
  const { data: deployment = initial, error } = useRead("deployment", initial.id, {
    initialData: initial,
    gcTime: 0,
    refetchInterval: ({ state }) => pollInterval([state.data ?? initial]),
  });
  const { name, blueprintId, account, region, workload } = deployment;
  const tabs = TABS.filter(({ kinds }) => !kinds || (workload && kinds.includes(workload)));
  return (
    <RelationContext value={deployment.relation}>
      {" "}
      <PageHeader
        title={name}
        back={{ href: "/deployments", label: t("nav.deployments") }}
        badges={
          <>
            <StatusBadges deployment={deployment} />
            {account.sandbox && <SandboxBadge />}
          </>
        }
        detail={[useBlueprintTitle(blueprintId), account.name, region].join(" · ")}
      >
        <DeploymentActions deployment={deployment} />
      </PageHeader>
      <ProblemNotice error={error} />
      <Attention deployment={deployment} />
      <Tabs.Root
        value={tabs.find((tab) => tab.name === asked)?.name ?? "overview"}
        onValueChange={setTab}
        className="space-y-5"
      >
        <Tabs.List className="flex flex-wrap gap-x-3 border-b sm:gap-x-5">
          {tabs.map((tab) => (
            <Tabs.Trigger
              key={tab.name}
              value={tab.name}
              className="-mb-px h-9 border-b-2 border-transparent text-dim hover:text-ink aria-selected:border-accent aria-selected:text-ink"
            >
              {t(`deployment.tabs.${tab.name}`)}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {tabs.map(({ name, View }) => (
          <Tabs.Content key={name} value={name}>
            <View deployment={deployment} />
          </Tabs.Content>
        ))}
      </Tabs.Root>{" "}
    </RelationContext>
  );
}
