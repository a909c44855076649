import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { DeploymentProps } from "@/components/data/deployment-props";
import { useAction } from "@/components/data/use-action";
import { useRead } from "@/components/data/use-read";
import { closeDialog } from "@/components/data/use-search-param";
import { useTyped } from "@/components/data/use-typed";
import { CheckList, TextField } from "@/components/ui/labelled";
import { DRAIN_DEFAULTS, DrainFields } from "@/components/workloads/drain-fields";
import { GatedDialog } from "@/components/workloads/gated-dialog";
import type { FollowingView } from "@/lib/workloads/nodes/following";

export function FollowingDialog({
  deployment: { id, name, workload, protected: isProtected },
  view,
}: DeploymentProps & { view: FollowingView }): ReactNode {
  const t = useTranslations("following");
  const action = useAction("startFollowing", closeDialog);
  const nodes = useRead("listNodes", id).data ?? [];
  const { following, reachable } = view;
  const { instanceTypes, zones } = following ?? view;
  const form = useTyped(
    {
      ...DRAIN_DEFAULTS,
      ...(following && { ...following.consent, timeoutMinutes: String(following.consent.timeoutMinutes) }),
      deploymentId: id,
      zones,
      instanceTypes: instanceTypes.join(", "),
      tolerance: String(following?.tolerance ?? 1),
      maxMonthly: following?.limit.amount ?? "",
    },
    action,
  );
  const { values, field } = form;
  return (
    <GatedDialog
      nameToType={isProtected ? name : undefined}
      title={t("title")}
      submit={t("save")}
      action={action}
      input={{ ...values, maxMonthly: values.maxMonthly.trim() || undefined }}
    >
      <TextField
        label={t("tolerance")}
        help={t("toleranceHelp")}
        inputMode="decimal"
        {...field("tolerance")}
      />
      <TextField label={t("types")} help={t("typesHelp")} {...field("instanceTypes")} />
      {reachable.length > 0 && (
        <CheckList label={t("zones")} options={reachable.map((zone) => [zone, zone])} {...field("zones")} />
      )}
      <TextField
        optional
        label={t("limit")}
        help={t("limitHelp")}
        inputMode="decimal"
        {...field("maxMonthly")}
      />
      {workload === "pods" && <DrainFields nodes={nodes} form={form} />}
    </GatedDialog>
  );
}
