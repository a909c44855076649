import { useNow, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ConfirmButton } from "@/components/actions/confirm-dialog";
import type { DeploymentProps } from "@/components/data/deployment-props";
import { Moment } from "@/components/ui/figures";
import { Notice } from "@/components/ui/notice";
import { ExtendButton } from "./extend-button";

/** What the timers would do if someone let them, after a restore has held them. */
export function HeldTimers({ deployment }: DeploymentProps): ReactNode {
  const t = useTranslations("lifecycle.held");
  const now = useNow();
  const { id, heldTimers, expiresAt, nextScaling, scaleBack } = deployment;
  const times = { expiry: expiresAt, schedule: nextScaling, scaleBack: scaleBack?.at };
  const expires = heldTimers.includes("expiry");
  const atOnce = expires && Date.parse(expiresAt ?? "") <= now.getTime();
  return (
    <Notice
      tone="warn"
      title={t("title")}
      action={
        <>
          {expires && <ExtendButton deploymentId={id} />}
          <ConfirmButton
            needs="own"
            title={t("resume")}
            submit={t("resume")}
            help={t(atOnce ? "destroysNow" : "actsWhenDue")}
            operation="resumeTimers"
            input={id}
          />
        </>
      }
    >
      <p>{t("why")}</p>
      {heldTimers.map((timer) => {
        if (timer === "budget") return <p key={timer}>{t("budget")}</p>;
        const time = times[timer];
        return time && <p key={timer}>{t.rich(timer, { at: () => <Moment time={time} /> })}</p>;
      })}
    </Notice>
  );
}
