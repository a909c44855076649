import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { AssignDialog } from "@/components/costs/assign-dialog";
import type { DialogProps } from "@/components/data/dialog-props";
import { useAction } from "@/components/data/use-action";
import { useDeployers } from "@/components/data/use-deployers";
import { useDialog } from "@/components/data/use-search-param";
import { useTyped } from "@/components/data/use-typed";
import { useOperatorDenial, useViewer } from "@/components/data/viewer";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { CheckList } from "@/components/ui/check-list";
import { FormDialog } from "@/components/ui/dialog";
import { SelectField, TextField } from "@/components/ui/labelled";
import { Setting } from "@/components/ui/setting";
import { type Exemption, GUARDRAILS } from "@/lib/provisioning/core/policy";
import type { DeploymentView } from "@/lib/provisioning/deployments/get-deployment";

function OwnerDialog({ deployment: { id, ownerId }, onClose }: DialogProps): ReactNode {
  const t = useTranslations("people");
  const action = useAction("transferDeployment", onClose);
  const { values, set } = useTyped({ deploymentId: id, ownerId }, action);
  return (
    <FormDialog title={t("handOver")} submit={t("save")} {...{ action, onClose }} input={values}>
      <SelectField
        label={t("newOwner")}
        help={t("ownerHelp")}
        value={values.ownerId}
        options={useDeployers()}
        onChange={(ownerId) => set({ ownerId })}
      />
    </FormDialog>
  );
}

function ShareDialog({ deployment: { id, ownerId, sharedWith }, onClose }: DialogProps): ReactNode {
  const t = useTranslations("people");
  const action = useAction("shareDeployment", onClose);
  const [userIds, setUserIds] = useState(sharedWith);
  return (
    <FormDialog
      title={t("share")}
      submit={t("save")}
      {...{ action, onClose }}
      input={{ deploymentId: id, userIds }}
    >
      <CheckList
        label={t("sharedWith")}
        help={t("shareHelp")}
        options={useDeployers().filter(([userId]) => userId !== ownerId)}
        values={userIds}
        onChange={setUserIds}
      />
    </FormDialog>
  );
}

function ExemptDialog({ deployment: { id, exemption }, onClose }: DialogProps): ReactNode {
  const t = useTranslations("people");
  const action = useAction("exemptDeployment", onClose);
  const { values, set, text } = useTyped<Exemption>(exemption ?? { guardrails: [], reason: "" }, action);
  return (
    <FormDialog
      title={t("exempt")}
      submit={t("save")}
      {...{ action, onClose }}
      input={{ deploymentId: id, ...values }}
    >
      <CheckList
        label={t("exemptFrom")}
        options={GUARDRAILS.map((name) => [name, t(`guardrails.${name}`)])}
        values={values.guardrails}
        onChange={(guardrails) => set({ guardrails })}
      />
      <TextField label={t("reason")} help={t("reasonHelp")} {...text("reason")} />
    </FormDialog>
  );
}

export function PeopleCard({ deployment }: { deployment: DeploymentView }): ReactNode {
  const t = useTranslations("people");
  const [dialog, open, onClose] = useDialog();
  const { id, name, owner, ownerId, sharedWith, costCentres, exemption } = deployment;
  const onlyOperators = useOperatorDenial();
  const blocked = useViewer().userId === ownerId ? undefined : onlyOperators;
  const shared = useDeployers().filter(([userId]) => sharedWith.includes(userId));

  return (
    <Card title={t("title")}>
      <Setting
        label={t("owner")}
        buttons={
          <Button small needs="deploy" blocked={blocked} onClick={() => open("owner")}>
            {t("handOver")}
          </Button>
        }
      >
        {owner}
      </Setting>
      <Setting
        label={t("sharedWith")}
        buttons={
          <Button small needs="deploy" blocked={blocked} onClick={() => open("share")}>
            {t("share")}
          </Button>
        }
      >
        {shared.map(([, name]) => name).join(", ") || t("nobody")}
      </Setting>
      <Setting
        label={t("costCentres")}
        buttons={
          <Button small needs="manageBudgets" onClick={() => open("assign")}>
            {t("assign")}
          </Button>
        }
      >
        {costCentres.map(({ name, percent }) => `${name} ${percent}%`).join(", ") || t("none")}
      </Setting>
      <Setting
        label={t("exemptFrom")}
        buttons={
          <Button small needs="manageTeam" onClick={() => open("exempt")}>
            {t("exempt")}
          </Button>
        }
      >
        {exemption
          ? `${exemption.guardrails.map((one) => t(`guardrails.${one}`)).join(", ")}: ${exemption.reason}`
          : t("none")}
      </Setting>
      {dialog === "owner" && <OwnerDialog {...{ deployment, onClose }} />}
      {dialog === "share" && <ShareDialog {...{ deployment, onClose }} />}
      {dialog === "exempt" && <ExemptDialog {...{ deployment, onClose }} />}
      {dialog === "assign" && (
        <AssignDialog subject={{ deploymentId: id }} shares={costCentres} {...{ name, onClose }} />
      )}
    </Card>
  );
}
