import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ActionButton } from "@/components/actions/action-button";
import { useAction } from "@/components/data/use-action";
import { closeDialog } from "@/components/data/use-search-param";
import { useTyped } from "@/components/data/use-typed";
import { DialogButton, FormDialog } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/labelled";
import type { AlertView } from "@/lib/monitoring/alerts/list-alerts";

function SilenceDialog({ alert: { id, kind, deployment } }: { alert: AlertView }): ReactNode {
  const t = useTranslations("alerts");
  const action = useAction("silenceAlert", closeDialog);
  const { values, field } = useTyped({ hours: "4", reason: "" }, action);
  const name = [t(`kinds.${kind}`), deployment?.name].filter(Boolean).join(" · ");
  return (
    <FormDialog
      title={t("silenceTitle", { name })}
      submit={t("silence")}
      action={action}
      input={{ ...values, alertId: id }}
    >
      <p className="text-dim">{t("silenceHelp")}</p>
      <TextField label={t("hours")} inputMode="decimal" {...field("hours")} />
      <TextField label={t("reason")} {...field("reason")} />
    </FormDialog>
  );
}

export function AlertActions({ alert }: { alert: AlertView }): ReactNode {
  const t = useTranslations("alerts");
  const { id, resolvedAt, acknowledged, silenced, mayHandle } = alert;
  const blocked = mayHandle ? undefined : t("mayNotHandle");
  return (
    <div className="flex flex-wrap gap-2 pt-1 empty:hidden">
      {!resolvedAt && !acknowledged && (
        <ActionButton small operation="acknowledgeAlert" input={id} blocked={blocked}>
          {t("acknowledge")}
        </ActionButton>
      )}
      {silenced ? (
        <ActionButton small operation="unsilenceAlert" input={id} blocked={blocked}>
          {t("unsilence")}
        </ActionButton>
      ) : (
        <DialogButton small name={`silence:${id}`} blocked={blocked} dialog={<SilenceDialog alert={alert} />}>
          {t("silence")}
        </DialogButton>
      )}
    </div>
  );
}
