import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useAction } from "@/components/data/use-action";
import { useTyped } from "@/components/data/use-typed";
import type { DialogProps } from "@/components/data/dialog-props";
import { CheckField, TextField } from "@/components/ui/labelled";
import type { NodeView } from "@/lib/workloads/nodes/list-nodes";
import { DRAIN_DEFAULTS, DrainFields } from "./drain-fields";
import { GatedDialog } from "./gated-dialog";

export function RollDialog({
  deployment: { id, name, workload, protected: isProtected },
  nodes,
  onClose,
}: DialogProps & { nodes: NodeView[] }): ReactNode {
  const t = useTranslations("nodes");
  const action = useAction("rollNodes", onClose);
  const outdated = nodes.filter((node) => node.outdated.length > 0);
  const form = useTyped(
    { ...DRAIN_DEFAULTS, deploymentId: id, batchSize: "1", graceSeconds: "300", all: outdated.length === 0 },
    action,
  );
  const { values, set, text } = form;
  return (
    <GatedDialog
      nameToType={isProtected ? name : undefined}
      danger
      title={t("roll")}
      submit={t("startRoll")}
      {...{ action, onClose }}
      input={values}
    >
      <p>{workload === "pods" ? t("rollPoolHelp", { outdated: outdated.length }) : t("rollGroupHelp")}</p>
      <TextField label={t("batchSize")} inputMode="numeric" {...text("batchSize")} />
      {workload === "pods" ? (
        <>
          <CheckField label={t("rollAll")} checked={values.all} onChange={(all) => set({ all })} />
          <DrainFields nodes={values.all ? nodes : outdated} form={form} />
        </>
      ) : (
        <TextField label={t("graceSeconds")} inputMode="numeric" {...text("graceSeconds")} />
      )}
    </GatedDialog>
  );
}
