import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useBlueprint } from "@/components/data/use-blueprint";
import { useRead } from "@/components/data/use-read";
import { useFormWords } from "@/components/form/form-words";
import { Card } from "@/components/ui/card";
import { CodeBlock, Copyable } from "@/components/ui/copy";
import { Skeleton } from "@/components/ui/empty";
import { Ago } from "@/components/ui/figures";
import { ProblemNotice } from "@/components/ui/notice";
import { Facts } from "@/components/ui/table";
import type { DeploymentView } from "@/lib/deployments/get-deployment";
import { leaves } from "@/lib/json";
import { DangerZone } from "./danger-zone";
import { Diagram } from "./diagram";
import { PriceCard } from "./price-card";

function Connect({ deployment }: { deployment: DeploymentView }): ReactNode {
  const t = useTranslations("deployment");
  const words = useFormWords();
  const { data: hints, error, isPending } = useRead("connectHints", deployment.id, { gcTime: 0 });
  return (
    <Card title={t("connect")}>
      {isPending && <Skeleton rows={2} />}
      <ProblemNotice error={error} />
      {hints?.map(({ label, command }, index) => (
        <div key={index} className="space-y-1.5">
          <p>{words.word("connect", label)}</p>
          {command && <CodeBlock>{command}</CodeBlock>}
        </div>
      ))}
      {deployment.account.sandbox && <p className="text-xs text-dim">{t("sandboxAddresses")}</p>}
    </Card>
  );
}

export function OverviewTab({ deployment }: { deployment: DeploymentView }): ReactNode {
  const t = useTranslations("deployment");
  const words = useFormWords();
  const { data: blueprint } = useBlueprint(deployment.blueprintId);
  const { id, owner, updatedAt, appliedRevision, price, status, spec } = deployment;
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
        {status === "ready" && <Connect key={updatedAt} deployment={deployment} />}
        {outputs.length > 0 && (
          <Card title={t("outputs")}>
            <Facts rows={outputs} />
          </Card>
        )}
        <Card title={t("details")}>
          <Facts
            rows={[
              [t("id"), <Copyable key="id">{id}</Copyable>],
              [t("owner"), owner],
              [t("appliedRevision"), appliedRevision ?? t("noneYet")],
              [t("updated"), <Ago key="updated" time={updatedAt} />],
            ]}
          />
        </Card>
        <DangerZone deployment={deployment} />
      </div>
      <div className="min-w-0 space-y-5">
        {price && <PriceCard price={price} sandbox={deployment.account.sandbox} />}
        {blueprint && (
          <Diagram
            title={t(status === "ready" ? "layout" : "intendedLayout")}
            nodes={blueprint.diagram(blueprint.read(spec).values)}
          />
        )}
      </div>
    </div>
  );
}
