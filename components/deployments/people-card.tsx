import { without } from "es-toolkit";
import { useMessages, useTranslations } from "next-intl";
import dynamic from "next/dynamic";
import type { ReactNode } from "react";
import { sharesText } from "@/components/costs/shares";
import type { DeploymentProps } from "@/components/data/deployment-props";
import { useAction } from "@/components/data/use-action";
import { useDeployers } from "@/components/data/use-deployers";
import { useRead } from "@/components/data/use-read";
import { closeDialog } from "@/components/data/use-search-param";
import { useTyped } from "@/components/data/use-typed";
import { Card } from "@/components/ui/card";
import { DialogButton, FormDialog } from "@/components/ui/dialog";
import { CheckList, SelectField, TextField } from "@/components/ui/labelled";
import { Setting } from "@/components/ui/setting";
import { isKeyOf } from "@/lib/platform/json";
import type { Exemption } from "@/lib/provisioning/core/policy";

const AssignDialog = dynamic(async () => (await import("@/components/costs/assign-dialog")).AssignDialog);

function OwnerDialog({ deployment: { id, owner, ownerId } }: DeploymentProps): ReactNode {
  const t = useTranslations("people");
  const action = useAction("transferDeployment", closeDialog);
  const { values, field } = useTyped({ deploymentId: id, ownerId }, action);
  return (
    <FormDialog title={t("handOver")} submit={t("save")} action={action} input={values}>
      <SelectField
        label={t("newOwner")}
        help={t("ownerHelp")}

        // The owner may have lost their role, and is still what the field holds.
        options={[[ownerId, owner], ...useDeployers().filter(([userId]) => userId !== ownerId)]}
        {...field("ownerId")}
      />
    </FormDialog>
  );
}

const SHARES = ["see", "use", "edit"] as const;

function ShareDialog({ deployment: { id, ownerId, sharedWith, editorIds } }: DeploymentProps): ReactNode {
  const t = useTranslations("people");
  const action = useAction("shareDeployment", closeDialog);
  const { values, set } = useTyped({ deploymentId: id, userIds: sharedWith, editorIds }, action);
  const members = useRead("listMembers", null).data ?? [];
  // Operators and admins own every deployment, and viewers can be given nothing.
  const others = members.filter((one) => one.id !== ownerId && one.role === "member");
  const share = (userId: string, relation: string): void =>
    set({
      userIds: [...without(values.userIds, userId), ...(relation === "see" ? [] : [userId])],
      editorIds: [...without(values.editorIds, userId), ...(relation === "edit" ? [userId] : [])],
    });
  return (
    <FormDialog title={t("share")} submit={t("save")} action={action} input={values}>
      <p className="text-dim">{t(others.length > 0 ? "shareHelp" : "noMembers")}</p>
      <div className="grid max-h-80 gap-x-4 gap-y-2 overflow-y-auto p-0.5 sm:grid-cols-2">
        {others.map(({ id: userId, name }) => (
          <SelectField
            key={userId}
            label={name}
            value={
              values.editorIds.includes(userId) ? "edit" : values.userIds.includes(userId) ? "use" : "see"
            }
            options={SHARES.map((relation) => [relation, t(`relations.${relation}`)] as const)}
            onChange={(relation) => share(userId, relation)}
          />
        ))}
      </div>
    </FormDialog>
  );
}

function ExemptDialog({ deployment: { id, exemption } }: DeploymentProps): ReactNode {
  const t = useTranslations("people");
  const names = useMessages().people.guardrails;
  const action = useAction("exemptDeployment", closeDialog);
  const { values, field } = useTyped<Exemption>(exemption ?? { guardrails: [], reason: "" }, action);
  return (
    <FormDialog
      title={t("exempt")}
      submit={t("save")}
      action={action}
      input={{ deploymentId: id, ...values }}
    >
      <CheckList
        label={t("exemptFrom")}
        options={Object.keys(names)
          .filter((name) => isKeyOf(names, name))
          .map((name) => [name, names[name]])}
        {...field("guardrails")}
      />
      <TextField label={t("reason")} help={t("reasonHelp")} {...field("reason")} />
    </FormDialog>
  );
}

export function PeopleCard({ deployment }: DeploymentProps): ReactNode {
  const t = useTranslations("people");
  const { id, name, owner, sharedWith, editorIds, costCentres, exemption } = deployment;
  const shared = useDeployers()
    .filter(([userId]) => sharedWith.includes(userId))
    .map(([userId, name]) => `${name} (${t(`relations.${editorIds.includes(userId) ? "edit" : "use"}`)})`);

  return (
    <Card title={t("title")}>
      <Setting
        label={t("owner")}
        buttons={
          <DialogButton small needs="own" name="owner" dialog={<OwnerDialog deployment={deployment} />}>
            {t("handOver")}
          </DialogButton>
        }
      >
        {owner}
      </Setting>
      <Setting
        label={t("sharedWith")}
        buttons={
          <DialogButton small needs="own" name="share" dialog={<ShareDialog deployment={deployment} />}>
            {t("share")}
          </DialogButton>
        }
      >
        {shared.join(", ") || t("nobody")}
      </Setting>
      <Setting
        label={t("costCentres")}
        buttons={
          <DialogButton
            small
            needs="manageBudgets"
            name="assign"
            dialog={<AssignDialog subject={{ deploymentId: id }} name={name} />}
          >
            {t("assign")}
          </DialogButton>
        }
      >
        {sharesText(costCentres) || t("none")}
      </Setting>
      <Setting
        label={t("exemptFrom")}
        buttons={
          <DialogButton
            small
            needs="manageTeam"
            name="exempt"
            dialog={<ExemptDialog deployment={deployment} />}
          >
            {t("exempt")}
          </DialogButton>
        }
      >
        {exemption
          ? `${exemption.guardrails.map((one) => t(`guardrails.${one}`)).join(", ")}: ${exemption.reason}`
          : t("none")}
      </Setting>
    </Card>
  );
}
