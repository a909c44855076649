import { useTranslations } from "next-intl";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { ConfirmDialog } from "@/components/actions/confirm-dialog";
import type { DeploymentProps } from "@/components/data/deployment-props";
import { useAction } from "@/components/data/use-action";
import { useTyped } from "@/components/data/use-typed";
import { useDenial } from "@/components/data/viewer";
import { Card } from "@/components/ui/card";
import { DialogButton, FormDialog } from "@/components/ui/dialog";
import { CheckField, TextField } from "@/components/ui/labelled";
import { mayHaveResources } from "@/lib/provisioning/core/deployment-status";
import { isBusy } from "@/lib/provisioning/core/run-states";

function DestroyDialog({ deployment: { id, name, hasStorage, status } }: DeploymentProps): ReactNode {
  const t = useTranslations("danger");
  const action = useAction("planDestroy");
  const asksAboutStorage = status !== "storageKept" && hasStorage;
  const [keepStorage, setKeepStorage] = useState(asksAboutStorage);
  return (
    <FormDialog
      title={t("destroy.title", { name })}
      submit={t("destroy.submit")}
      action={action}
      input={{ deploymentId: id, keepStorage }}
    >
      <p>{t("destroy.explanation")}</p>
      {asksAboutStorage && (
        <CheckField
          label={t("keepStorage")}
          help={t("keepStorageHelp")}
          value={keepStorage}
          onChange={setKeepStorage}
        />
      )}
    </FormDialog>
  );
}

function RemoveDialog({ deployment: { id, name } }: DeploymentProps): ReactNode {
  const t = useTranslations("danger.remove");
  const router = useRouter();
  return (
    <ConfirmDialog
      title={t("title", { name })}
      submit={t("submit")}
      help={t("explanation")}
      operation="removeDeployment"
      input={id}
      onDone={() => router.push("/deployments")}
    />
  );
}

function ForgetDialog({ deployment: { id, name } }: DeploymentProps): ReactNode {
  const t = useTranslations();
  const router = useRouter();
  const action = useAction("forgetDeployment", () => router.push("/deployments"));
  const { values, field } = useTyped({ deploymentId: id, typedName: "" }, action);
  return (
    <FormDialog
      danger
      title={t("danger.forget.title", { name })}
      submit={t("danger.forget.button")}
      action={action}
      input={values}
    >
      <p>{t("danger.forget.explanation")}</p>
      <TextField label={t("run.typeName", { name })} autoComplete="off" {...field("typedName")} />
    </FormDialog>
  );
}

const DANGERS = [
  { name: "destroy", View: DestroyDialog, needsResources: true },
  { name: "forget", View: ForgetDialog, needsResources: true },
  { name: "remove", View: RemoveDialog, needsResources: false },
] as const;

export function DangerZone({ deployment }: DeploymentProps): ReactNode {
  const t = useTranslations("danger");
  const errors = useTranslations("errors");
  const denial = useDenial("own");
  const onlyOperators = useDenial("operate");
  const busy = deployment.openRun && isBusy(deployment.openRun.status) ? t("busy") : undefined;
  return (
    <Card title={t("title")}>
      {DANGERS.map(({ name, View, needsResources }) => {
        const blocked =
          denial ??
          (name === "forget" ? onlyOperators : undefined) ??
          busy ??
          (needsResources && deployment.protected ? errors("protected") : undefined) ??
          (needsResources === mayHaveResources(deployment.status) ? undefined : t(`${name}.unavailable`));
        return (
          <div key={name} className="flex items-center justify-between gap-4">
            <p className="text-dim">{blocked ?? t(`${name}.summary`)}</p>
            <DialogButton
              className="w-24 not-aria-disabled:text-bad"
              blocked={blocked}
              name={name}
              dialog={<View deployment={deployment} />}
            >
              {t(`${name}.button`)}
            </DialogButton>
          </div>
        );
      })}
    </Card>
  );
}
