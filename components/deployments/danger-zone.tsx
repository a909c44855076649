import { useTranslations } from "next-intl";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import type { DialogProps } from "@/components/data/dialog-props";
import { useAction } from "@/components/data/use-action";
import { useDialog } from "@/components/data/use-search-param";
import { useTyped } from "@/components/data/use-typed";
import { useDenial } from "@/components/data/viewer";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { FormDialog } from "@/components/ui/dialog";
import { CheckField, TextField } from "@/components/ui/labelled";
import { mayHaveResources } from "@/lib/provisioning/core/deployment-status";
import { isBusy } from "@/lib/provisioning/core/run-states";
import type { DeploymentView } from "@/lib/provisioning/deployments/get-deployment";

function DestroyDialog({ deployment: { id, name, hasStorage, status }, onClose }: DialogProps): ReactNode {
  const t = useTranslations("danger");
  const action = useAction("planDestroy");
  const asksAboutStorage = status !== "storageKept" && hasStorage;
  const [keepStorage, setKeepStorage] = useState(asksAboutStorage);
  return (
    <FormDialog
      title={t("destroy.title", { name })}
      submit={t("destroy.submit")}
      {...{ action, onClose }}
      input={{ deploymentId: id, keepStorage }}
    >
      <p>{t("destroy.explanation")}</p>
      {asksAboutStorage && (
        <CheckField
          label={t("keepStorage")}
          help={t("keepStorageHelp")}
          checked={keepStorage}
          onChange={setKeepStorage}
        />
      )}
    </FormDialog>
  );
}

function RemoveDialog({ deployment: { id, name }, onClose }: DialogProps): ReactNode {
  const t = useTranslations("danger.remove");
  const router = useRouter();
  const action = useAction("removeDeployment", () => router.push("/deployments"));
  return (
    <FormDialog danger title={t("title", { name })} submit={t("submit")} {...{ action, onClose }} input={id}>
      <p>{t("explanation")}</p>
    </FormDialog>
  );
}

function ForgetDialog({ deployment: { id, name }, onClose }: DialogProps): ReactNode {
  const t = useTranslations();
  const router = useRouter();
  const action = useAction("forgetDeployment", () => router.push("/deployments"));
  const { values, text } = useTyped({ deploymentId: id, typedName: "" }, action);
  return (
    <FormDialog
      danger
      title={t("danger.forget.title", { name })}
      submit={t("danger.forget.button")}
      {...{ action, onClose }}
      input={values}
    >
      <p>{t("danger.forget.explanation")}</p>
      <TextField label={t("run.typeName", { name })} autoComplete="off" {...text("typedName")} />
    </FormDialog>
  );
}

const DANGERS = [
  { name: "destroy", View: DestroyDialog, needsResources: true },
  { name: "forget", View: ForgetDialog, needsResources: true },
  { name: "remove", View: RemoveDialog, needsResources: false },
] as const;

export function DangerZone({ deployment }: { deployment: DeploymentView }): ReactNode {
  const t = useTranslations("danger");
  const errors = useTranslations("errors");
  const denial = useDenial("own");
  const onlyOperators = useDenial("operate");
  const [dialog, setDialog, onClose] = useDialog();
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
            <Button
              className="w-24 not-aria-disabled:text-bad"
              blocked={blocked}
              onClick={() => setDialog(name)}
            >
              {t(`${name}.button`)}
            </Button>
            {dialog === name && <View deployment={deployment} onClose={onClose} />}
          </div>
        );
      })}
    </Card>
  );
}
