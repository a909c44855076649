import { FlaskConical, RefreshCw } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ActionButton } from "@/components/actions/action-button";
import type { DeploymentProps } from "@/components/data/deployment-props";
import { useAction } from "@/components/data/use-action";
import { useRead } from "@/components/data/use-read";
import { ChangeList } from "@/components/runs/change-list";
import { ResourceTitle } from "@/components/runs/resource-title";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Fetched } from "@/components/ui/fetched";
import { Ago } from "@/components/ui/figures";
import { Notice, ProblemNotice } from "@/components/ui/notice";
import type { DriftedResource } from "@/lib/provisioning/tables";

function Difference({ resource }: { resource: DriftedResource }): ReactNode {
  const t = useTranslations("drift");
  return (
    <li className="space-y-2">
      <div className="flex items-center gap-2">
        <ResourceTitle resource={resource} />
        {resource.missing && <Badge tone="bad">{t("missing")}</Badge>}
      </div>
      <ChangeList
        changes={resource.changes.map(({ path, before, after }) => ({ path, before: after, after: before }))}
      />
    </li>
  );
}

export function DriftCard({ deployment: { id, status, account } }: DeploymentProps): ReactNode {
  const t = useTranslations();
  const query = useRead("getDrift", id, {
    refetchInterval: ({ state }) => (state.data?.checking ? 1000 : 15_000),
  });
  const check = useAction("requestDriftCheck");
  return (
    <Card
      title={t("drift.title")}
      aside={
        <Button
          small
          icon={RefreshCw}
          needs="edit"
          blocked={status === "ready" ? undefined : t("deployment.notReady")}
          busy={check.isPending || query.data?.checking}
          onClick={() => check.mutate(id)}
        >
          {t("drift.check")}
        </Button>
      }
    >
      <ProblemNotice error={check.error} />
      <Fetched query={query}>
        {({ checkedAt, resources, canAccept, failure }) => (
          <>
            {failure && (
              <Notice
                tone="bad"
                title={t("drift.failed", { meaning: t(`failures.${failure.reason}.meaning`) })}
              >
                {failure.message}
              </Notice>
            )}
            {!failure && (
              <p className="text-dim">
                {checkedAt
                  ? t.rich("drift.found", { count: resources.length, ago: () => <Ago time={checkedAt} /> })
                  : t("drift.unchecked")}
              </p>
            )}
            <ul className="space-y-3 empty:hidden">
              {resources.map((resource) => (
                <Difference key={resource.name} resource={resource} />
              ))}
            </ul>
            {resources.length > 0 && (
              <div className="flex flex-wrap items-center gap-2">
                <ActionButton
                  needs="edit"
                  operation="settleDrift"
                  input={{ deploymentId: id, way: "restore" }}
                >
                  {t("drift.restore")}
                </ActionButton>
                <ActionButton
                  needs="edit"
                  blocked={canAccept ? undefined : t("errors.nothingToAccept")}
                  operation="settleDrift"
                  input={{ deploymentId: id, way: "accept" }}
                >
                  {t("drift.accept")}
                </ActionButton>
                <span className="text-xs text-dim">{t("drift.help")}</span>
              </div>
            )}
          </>
        )}
      </Fetched>
      {account.sandbox && status === "ready" && (
        <ActionButton
          small
          variant="quiet"
          icon={FlaskConical}
          needs="operate"
          operation="simulateDrift"
          input={account.id}
          onDone={() => check.mutate(id)}
        >
          {t("drift.simulate")}
        </ActionButton>
      )}
    </Card>
  );
}
