import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { DeploymentProps } from "@/components/data/deployment-props";
import { useRead } from "@/components/data/use-read";
import { RunBadge } from "@/components/runs/run-badge";
import { FleetStats } from "@/components/spot/fleet-stats";
import { SandboxBadge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Fetched } from "@/components/ui/fetched";
import { Ago, Due } from "@/components/ui/figures";
import { Link } from "@/components/ui/link";
import { Stat, Stats, Unknown } from "@/components/ui/stat";
import { Facts } from "@/components/ui/table";
import { mayHaveResources } from "@/lib/provisioning/core/deployment-status";
import { OVERVIEW_POLLING } from "./polling";

function JobsStat({ deploymentId }: { deploymentId: string }): ReactNode {
  const t = useTranslations("deployment.now");
  const { data } = useRead("getWorkload", deploymentId, OVERVIEW_POLLING);
  if (!data) return null;
  const { jobs, seenAt, problem } = data;
  return (
    <Stat
      label={t("jobs")}
      note={problem ? t("jobsOutdated") : seenAt && t("queued", { count: jobs.queued })}
    >
      <Link href="?tab=jobs" className="hover:underline">
        {seenAt ? jobs.running : <Unknown />}
      </Link>
    </Stat>
  );
}

/** A deployment's nodes, jobs and last run, as Slipway last saw them. */
export function NowCard({ deployment }: DeploymentProps): ReactNode {
  const t = useTranslations("deployment.now");
  const run = useTranslations("run");
  const { id, status, workload, account, lastRun, expiresAt } = deployment;
  const query = useRead("getFleet", { deploymentId: id, days: 1 }, OVERVIEW_POLLING);
  const seenAt = query.data?.at;
  const exists = mayHaveResources(status);
  const facts: [string, ReactNode][] = [];
  if (lastRun)
    facts.push([
      t("lastRun"),
      <span key="run" className="flex flex-wrap items-center gap-x-2">
        <Link href={`/runs/${lastRun.id}`} className="link">
          {run("title", { kind: lastRun.kind, number: lastRun.number })}
        </Link>
        <RunBadge run={lastRun} />
        <span className="text-dim">
          <Ago time={lastRun.finishedAt ?? lastRun.createdAt} />
        </span>
      </span>,
    ]);
  if (exists) facts.push([t("expires"), expiresAt ? <Due key="expiry" time={expiresAt} /> : t("never")]);
  return (
    <Card
      title={t("title")}
      aside={
        <>
          {exists && seenAt && (
            <span className="text-xs text-dim">{t.rich("seen", { ago: () => <Ago time={seenAt} /> })}</span>
          )}
          {account.sandbox && <SandboxBadge />}
        </>
      }
    >
      {!exists && <p className="text-dim">{t("nothingRuns")}</p>}
      {exists && workload && (
        <Fetched query={query}>
          {(fleet) => (
            <Stats>
              {fleet ? (
                <FleetStats fleet={fleet} />
              ) : (
                <Stat label={t("nodes")} note={t("unseen")}>
                  <Unknown />
                </Stat>
              )}
              {workload === "jobs" && <JobsStat deploymentId={id} />}
            </Stats>
          )}
        </Fetched>
      )}
      <Facts rows={facts} />
    </Card>
  );
}
