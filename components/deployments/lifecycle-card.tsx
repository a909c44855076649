import { millisecondsInDay } from "date-fns/constants";
import { Shield, ShieldOff } from "lucide-react";
import { useNow, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ActionButton } from "@/components/actions/action-button";
import { ConfirmDialog } from "@/components/actions/confirm-dialog";
import type { DialogProps } from "@/components/data/dialog-props";
import { useAction } from "@/components/data/use-action";
import { useDialog } from "@/components/data/use-search-param";
import { useTyped } from "@/components/data/use-typed";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { FormDialog } from "@/components/ui/dialog";
import { Moment } from "@/components/ui/figures";
import { TextField } from "@/components/ui/labelled";
import { Setting } from "@/components/ui/setting";
import { GRACE_DAYS } from "@/lib/provisioning/core/expiry-times";
import type { DeploymentView } from "@/lib/provisioning/deployments/get-deployment";
import { ExtendButton } from "./extend-button";
import { ScheduleDialog } from "./schedule-dialog";

function ExpiryDialog({ deployment: { id }, onClose }: DialogProps): ReactNode {
  const t = useTranslations("lifecycle");
  const action = useAction("setExpiry", onClose);
  const {
    values: { days },
    text,
  } = useTyped({ days: "7" }, action);
  return (
    <FormDialog
      title={t("changeExpiry")}
      submit={t("save")}
      {...{ action, onClose }}
      input={{ deploymentId: id, days: days.trim() || null }}
    >
      <TextField label={t("days")} help={t("daysHelp")} optional inputMode="numeric" {...text("days")} />
    </FormDialog>
  );
}

export function LifecycleCard({ deployment }: { deployment: DeploymentView }): ReactNode {
  const t = useTranslations("lifecycle");
  const scaling = useTranslations("scaling");
  const [dialog, setDialog, onClose] = useDialog();
  const {
    id,
    expiresAt,
    schedule,
    nextScaling,
    protected: isProtected,
    scalable,
    timersEndJobs,
  } = deployment;
  const overdue = Date.parse(expiresAt ?? "") < useNow().getTime() + GRACE_DAYS * millisecondsInDay;
  return (
    <Card title={t("title")}>
      <Setting
        label={t("expiry")}
        buttons={
          <>
            {expiresAt && <ExtendButton deploymentId={id} />}
            <Button small needs="own" onClick={() => setDialog("expiry")}>
              {t("changeExpiry")}
            </Button>
          </>
        }
      >
        {expiresAt
          ? t.rich(
              isProtected
                ? "expiresProtected"
                : deployment.heldTimers.includes("expiry")
                  ? "held.expiry"
                  : "expires",
              { at: () => <Moment time={expiresAt} /> },
            )
          : t("never")}
      </Setting>
      <Setting
        label={t("schedule")}
        buttons={
          <Button
            small
            needs="edit"
            blocked={scalable.length > 0 || schedule ? undefined : scaling("unavailable")}
            onClick={() => setDialog("schedule")}
          >
            {t("changeSchedule")}
          </Button>
        }
      >
        {schedule && nextScaling
          ? t.rich("scheduled", {
              count: schedule.entries.length,
              zone: schedule.timeZone,
              at: () => <Moment time={nextScaling} />,
            })
          : t("noSchedule")}
      </Setting>
      {deployment.workload === "jobs" && (
        <Setting
          label={t("runningJobs")}
          buttons={
            <ActionButton
              small
              needs={timersEndJobs ? "edit" : "own"}
              operation="setTimersEndJobs"
              input={{ deploymentId: id, endJobs: !timersEndJobs }}
            >
              {t(timersEndJobs ? "letWait" : "letEnd")}
            </ActionButton>
          }
        >
          {t(timersEndJobs ? "timersEnd" : "timersWait")}
        </Setting>
      )}
      <Setting
        label={t("protection")}
        buttons={
          isProtected && overdue ? (
            <Button small icon={ShieldOff} needs="own" onClick={() => setDialog("unprotect")}>
              {t("unprotect")}
            </Button>
          ) : (
            <ActionButton
              small
              icon={isProtected ? ShieldOff : Shield}
              needs={isProtected ? "own" : "edit"}
              operation="setProtection"
              input={{ deploymentId: id, protect: !isProtected }}
            >
              {t(isProtected ? "unprotect" : "protect")}
            </ActionButton>
          )
        }
      >
        {t(isProtected ? "protected" : "unprotected")}
      </Setting>
      {dialog === "unprotect" && (
        <ConfirmDialog
          title={t("unprotect")}
          submit={t("unprotect")}
          help={t("unprotectOverdue")}
          operation="setProtection"
          input={{ deploymentId: id, protect: false }}
          onClose={onClose}
        />
      )}
      {dialog === "expiry" && <ExpiryDialog {...{ deployment, onClose }} />}
      {dialog === "schedule" && <ScheduleDialog {...{ deployment, onClose }} />}
    </Card>
  );
}
