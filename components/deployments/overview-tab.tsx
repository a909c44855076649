import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { DeploymentProps } from "@/components/data/deployment-props";
import { useRead } from "@/components/data/use-read";
import { useFormWords } from "@/components/form/form-words";
import { AlertList } from "@/components/monitoring/alert-list";
import { PriceCard } from "@/components/price/price-card";
import { Card } from "@/components/ui/card";
import { Copyable } from "@/components/ui/copy";
import { Fetched } from "@/components/ui/fetched";
import { Facts } from "@/components/ui/table";
import { leaves } from "@/lib/platform/json";
import { ConnectCard } from "./connect-card";
import { NowCard } from "./now-card";
import { OVERVIEW_POLLING } from "./polling";
import { SpendCard } from "./spend-card";

function AlertsCard({ deploymentId }: { deploymentId: string }): ReactNode {
  const t = useTranslations("deployment");
  const query = useRead("listAlerts", { deploymentId }, OVERVIEW_POLLING);
  if (query.data?.data.length === 0 || query.isPending) return null;
  return (
    <Card flush title={t("alerts")}>
      <Fetched query={query}>{({ data }) => <AlertList alerts={data} />}</Fetched>
    </Card>
  );
}

/** What is happening now, what it costs, and how to reach it. */
export function OverviewTab({ deployment }: DeploymentProps): ReactNode {
  const t = useTranslations("deployment");
  const words = useFormWords();
  const { id, updatedAt, appliedRevision, price, status, account } = deployment;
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
        <NowCard deployment={deployment} />
        <AlertsCard deploymentId={id} />
        {status === "ready" && <ConnectCard key={updatedAt} deployment={deployment} />}
        {outputs.length > 0 && (
          <Card title={t("outputs")}>
            <Facts rows={outputs} />
          </Card>
        )}
      </div>
      <div className="min-w-0 space-y-5">
        {appliedRevision && <SpendCard deployment={deployment} />}
        {price && <PriceCard price={price} sandbox={account.sandbox} accountId={account.id} />}
      </div>
    </div>
  );
}
