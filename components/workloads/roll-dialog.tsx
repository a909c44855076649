import { problemOf } from "@/components/data/call";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useAction } from "@/components/data/use-action";
import { closeDialog } from "@/components/data/use-search-param";
import { useTyped } from "@/components/data/use-typed";
import type { DeploymentProps } from "@/components/data/deployment-props";
import { CheckField, TextField } from "@/components/ui/labelled";
import type { NodeView } from "@/lib/workloads/nodes/list-nodes";
import { DRAIN_DEFAULTS, DrainFields } from "./drain-fields";
import { GatedDialog } from "./gated-dialog";
import { ROLL_DEFAULTS, RollFields, SurgeCost } from "./roll-fields";

export function RollDialog({
  deployment: { id, name, workload, protected: isProtected },
  nodes,
}: DeploymentProps & { nodes: NodeView[] }): ReactNode {
  const t = useTranslations("nodes");
  const action = useAction("rollNodes", closeDialog);
  const ofPool = workload === "pods";
  const outdated = nodes.filter((node) => node.outdated.length > 0);
  const form = useTyped(
    {
      ...DRAIN_DEFAULTS,
      ...ROLL_DEFAULTS,
      deploymentId: id,
      graceSeconds: "300",
      all: !ofPool || outdated.length === 0,
      buySubscription: false,
    },
    action,
  );
  const { values, field } = form;
  const buys =
    values.buySubscription || (action.error && problemOf(action.error).code === "buysSubscription");
  return (
    <GatedDialog
      nameToType={isProtected ? name : undefined}
      danger
      title={t("roll")}
      submit={t("startRoll")}
      action={action}
      input={values}
    >
      <p>{ofPool ? t("rollPoolHelp", { outdated: outdated.length }) : t("rollGroupHelp")}</p>
      <RollFields form={form} ofPool={ofPool}>
        <SurgeCost
          deploymentId={id}
          name={name}
          batchSize={values.batchSize}
          surge={values.surge}
          ofGroup={!ofPool}
          nodes={(values.all ? nodes : outdated).length}
        />
      </RollFields>
      {buys && <CheckField label={t("buySubscription")} {...field("buySubscription")} />}
      {ofPool ? (
        <>
          <CheckField label={t("rollAll")} {...field("all")} />
          <DrainFields nodes={values.all ? nodes : outdated} form={form} />
        </>
      ) : (
        <TextField label={t("graceSeconds")} inputMode="numeric" {...field("graceSeconds")} />
      )}
    </GatedDialog>
  );
}
