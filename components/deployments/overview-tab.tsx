import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useBlueprint } from "@/components/data/use-blueprint";
import { useFormWords } from "@/components/form/form-words";
import { AccuracyCard } from "@/components/price/accuracy-card";
import { PriceCard } from "@/components/price/price-card";
import { Diagram } from "@/components/specs/diagram";
import { Card } from "@/components/ui/card";
import { Copyable } from "@/components/ui/copy";
import { Ago } from "@/components/ui/figures";
import { Facts } from "@/components/ui/table";
import { leaves } from "@/lib/platform/json";
import { mayHaveResources } from "@/lib/provisioning/core/deployment-status";
import type { DeploymentView } from "@/lib/provisioning/deployments/get-deployment";
import { ConnectCard } from "./connect-card";
import { DangerZone } from "./danger-zone";
import { LifecycleCard } from "./lifecycle-card";
import { PeopleCard } from "./people-card";

export function OverviewTab({ deployment }: { deployment: DeploymentView }): ReactNode {
  const t = useTranslations("deployment");
  const words = useFormWords();
  const { data: blueprint } = useBlueprint(deployment.blueprintId);
  const { id, updatedAt, appliedRevision, price, status, spec } = deployment;
  const current = deployment.revisions.find((revision) => revision.current);
  const outputs = Object.entries(deployment.outputs).map(([name, value]): [string, ReactNode] => [
    words.word("outputs", name),
    leaves(value).map(([path, leaf]) => (
      <div key={path}>
        <Copyable>{String(leaf)}</Copyable>
      </div>
    )),
  ]);
  return (
    <div className="grid items-start gap-5 lg:grid-cols-[minmax(0,1fr)_23rem]">
      <div className="min-w-0 space-y-5">
        {status === "ready" && <ConnectCard key={updatedAt} deployment={deployment} />}
        {outputs.length > 0 && (
          <Card title={t("outputs")}>
            <Facts rows={outputs} />
          </Card>
        )}
        {mayHaveResources(status) && <LifecycleCard deployment={deployment} />}
        <PeopleCard deployment={deployment} />{" "}
        <Card title={t("details")}>
          <Facts
            rows={[
              [t("id"), <Copyable key="id">{id}</Copyable>],

              [
                t("appliedRevision"),
                current
                  ? t("currentRevision", { number: current.number, state: current.state })
                  : t("noneYet"),
              ],
              [t("updated"), <Ago key="updated" time={updatedAt} />],
            ]}
          />
        </Card>
        <DangerZone deployment={deployment} />
      </div>
      <div className="min-w-0 space-y-5">
        {price && (
          <PriceCard price={price} sandbox={deployment.account.sandbox} accountId={deployment.account.id} />
        )}
        {appliedRevision && <AccuracyCard deploymentId={id} />}
        {blueprint && (
          <Diagram
            title={t(status === "ready" ? "layout" : "intendedLayout")}
            nodes={blueprint.diagram(spec)}
          />
        )}
      </div>
    </div>
  );
}
