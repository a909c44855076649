import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { DeploymentProps } from "@/components/data/deployment-props";
import { useAction } from "@/components/data/use-action";
import { useRead } from "@/components/data/use-read";
import { closeDialog } from "@/components/data/use-search-param";
import { useTyped } from "@/components/data/use-typed";
import { CheckField } from "@/components/ui/labelled";
import type { WorkloadView } from "@/lib/workloads/nodes/get-workload";
import { DRAIN_DEFAULTS, DrainFields } from "./drain-fields";
import { GatedDialog } from "./gated-dialog";
import { ROLL_DEFAULTS, RollFields, SurgeCost } from "./roll-fields";

export function UpgradeDialog({
  deployment: { id, name, protected: isProtected },
  workload: { version: present, pools, apiServerProblem },
  version,
}: DeploymentProps & { workload: WorkloadView; version: string }): ReactNode {
  const t = useTranslations("pools");
  const action = useAction("upgradeCluster", closeDialog);
  const nodes = useRead("listNodes", id).data ?? [];
  const form = useTyped(
    { ...DRAIN_DEFAULTS, ...ROLL_DEFAULTS, deploymentId: id, version, inPlace: Boolean(apiServerProblem) },
    action,
  );
  const { values, field } = form;
  const needsName = isProtected || pools.some((pool) => pool.protected);
  return (
    <GatedDialog
      nameToType={needsName && !values.inPlace ? name : undefined}
      danger
      title={t("upgradeTo", { version })}
      submit={t("start")}
      action={action}
      input={values}
    >
      <p>{t(version === present ? "poolsOnlyHelp" : "upgradeHelp")}</p>
      <CheckField label={t("inPlace")} help={t("inPlaceHelp")} {...field("inPlace")} />
      {!values.inPlace && (
        <>
          <RollFields form={form} ofPool>
            {pools.map(
              ({ deploymentId, name, nodes, versions }) =>
                deploymentId &&
                versions.some((one) => one !== version) && (
                  <SurgeCost
                    key={deploymentId}
                    {...{ deploymentId, name, nodes }}
                    batchSize={values.batchSize}
                    surge={values.surge}
                    neverBuys
                  />
                ),
            )}
          </RollFields>
          <DrainFields nodes={nodes} form={form} />
        </>
      )}
    </GatedDialog>
  );
}
