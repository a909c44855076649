import { Plus } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { DeploymentProps } from "@/components/data/deployment-props";
import { Badge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { TableCard } from "@/components/ui/list-card";
import { RequestCard } from "./request-card";
import { UpgradeCard } from "./upgrade-card";
import { WithWorkload } from "./with-workload";

export function PoolsTab({ deployment }: DeploymentProps): ReactNode {
  const t = useTranslations("pools");
  const { id } = deployment;
  return (
    <WithWorkload deployment={deployment}>
      {(workload) => {
        const { version, pools } = workload;
        const behind = pools.filter(({ versions }) => versions.some((one) => one !== version));
        return (
          <>
            {workload.requests.map((request) => (
              <RequestCard key={request.id} deploymentId={id} request={request} />
            ))}
            {version && <UpgradeCard {...{ deployment, workload, version }} />}
            <TableCard
              title={t("title")}
              aside={
                <ButtonLink small icon={Plus} needs="edit" href={`/new/ack-node-pool?from=${id}`}>
                  {t("add")}
                </ButtonLink>
              }

              empty={t("empty")}
              columns={[t("pool"), t("nodes"), t("versions"), t("image"), t("next")]}
              rows={pools}
            >
              {(pool) => (
                <tr key={pool.id}>
                  <td>
                    {pool.deploymentId ? (
                      <Link className="link" href={`/deployments/${pool.deploymentId}?tab=nodes`}>
                        {pool.name}
                      </Link>
                    ) : (
                      pool.name
                    )}
                  </td>
                  <td>{pool.nodes}</td>
                  <td className="space-x-1">
                    {pool.versions.map((one) => (
                      <Badge key={one} tone={one === version ? "good" : "warn"}>
                        {one}
                      </Badge>
                    ))}
                  </td>
                  <td className="font-mono text-xs">{pool.image}</td>
                  <td className="w-0">
                    {!pool.deploymentId && (
                      <ButtonLink small needs="operate" href="/new/ack-node-pool/import">
                        {t("import")}
                      </ButtonLink>
                    )}
                    {pool.deploymentId && behind.includes(pool) && (
                      <ButtonLink
                        small
                        needs="edit"
                        href={`/deployments/${pool.deploymentId}?tab=nodes&dialog=roll`}
                      >
                        {t("roll")}
                      </ButtonLink>
                    )}
                  </td>
                </tr>
              )}
            </TableCard>
          </>
        );
      }}
    </WithWorkload>
  );
}
