import { Plus } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ActionButton } from "@/components/actions/action-button";
import type { DeploymentProps } from "@/components/data/deployment-props";
import { Badge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Link } from "@/components/ui/link";
import { TableCard } from "@/components/ui/list-card";
import { WithWorkload } from "./with-workload";

/** An upgrade goes one version at a time: the control plane, then each pool. */
export function PoolsTab({ deployment }: DeploymentProps): ReactNode {
  const t = useTranslations("pools");
  const { id } = deployment;
  return (
    <WithWorkload deployment={deployment}>
      {({ version, upgrades, pools }) => {
        const behind = pools.filter(({ versions }) => versions.some((one) => one !== version));
        return (
          <>
            {version && (
              <Card title={t("upgrade")}>
                <ol className="list-decimal space-y-3 pl-5">
                  <li className="space-y-2">
                    <p>{t("controlPlane", { version, newest: String(upgrades.length === 0) })}</p>
                    <div className="flex flex-wrap gap-2 empty:hidden">
                      {upgrades.map((next) => (
                        <ActionButton
                          key={next}
                          small
                          variant={behind.length > 0 ? "plain" : "primary"}
                          needs="edit"
                          operation="editDeployment"
                          input={{ deploymentId: id, spec: { version: next } }}
                        >
                          {t("upgradeTo", { version: next })}
                        </ActionButton>
                      ))}
                    </div>
                  </li>
                  <li>{t("behind", { count: behind.length })}</li>
                </ol>
              </Card>
            )}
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
                        variant="primary"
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
