import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ActionButton } from "@/components/actions/action-button";
import { Badge, SandboxBadge } from "@/components/ui/badge";
import { Ago, Money } from "@/components/ui/figures";
import { IssueText } from "@/components/ui/labelled";
import { Link } from "@/components/ui/link";
import { Facts } from "@/components/ui/table";
import type { SavingView } from "@/lib/workloads/savings/savings";

export function SavingName({ name, deploymentId }: Pick<SavingView, "name" | "deploymentId">): ReactNode {
  return deploymentId ? (
    <Link className="link wrap-anywhere" href={`/deployments/${deploymentId}`}>
      {name}
    </Link>
  ) : (
    <span className="wrap-anywhere">{name}</span>
  );
}

export function Monthly({ amount, currency }: { amount: string | null; currency: string | null }): ReactNode {
  const t = useTranslations("savings");
  return amount && currency ? (
    <Money {...{ amount, currency }} per="month" />
  ) : (
    <span className="text-dim">{t("unknown")}</span>
  );
}

export function SavingRow({ saving }: { saving: SavingView }): ReactNode {
  const t = useTranslations("savings");
  const {
    savingId,
    kind,
    name,
    deploymentId,
    evidence,
    action,
    noAction,
    warnings,
    since,
    quotedAt,
    dismissedBy,
  } = saving;
  const needs = deploymentId ? "deploy" : "operate";
  const risk = (
    <>
      <p>{t(`risks.${kind}`, { action: action ?? "none" })}</p>
      {warnings.map((issue) => (
        <p key={issue.code} className="text-warn">
          <IssueText issue={issue} />
        </p>
      ))}
    </>
  );
  const rows: [string, ReactNode][] = [
    [t("evidence"), t.rich(`evidences.${kind}`, { ...evidence, since: () => since && <Ago time={since} /> })],
    [t("risk"), risk],
    [
      t("action"),
      noAction ? t(`noActions.${noAction}`) : t(`actions.${kind}`, { ...evidence, action: action ?? "none" }),
    ],
  ];
  return (
    <li aria-label={`${t(`kinds.${kind}`)}: ${name}`} className="space-y-2 px-4 py-3">
      <div className="flex flex-wrap items-center gap-2">
        <Badge>{t(`kinds.${kind}`)}</Badge>
        <SavingName {...saving} />
        {saving.sandbox && <SandboxBadge />}
        <strong className="ml-auto">
          <Monthly amount={saving.monthly} currency={saving.currency} />
        </strong>
      </div>
      <Facts rows={rows} />
      <div className="flex flex-wrap items-center gap-2">
        {action && !dismissedBy && (
          <ActionButton small needs={needs} operation="planSaving" input={savingId}>
            {t("plan")}
          </ActionButton>
        )}
        <ActionButton
          small
          variant="quiet"
          needs={needs}
          operation="setSavingDismissed"
          input={{ savingId, dismissed: !dismissedBy }}
        >
          {t(dismissedBy ? "restore" : "dismiss")}
        </ActionButton>
        <span className="ml-auto text-xs text-dim">
          {dismissedBy && t("dismissedBy", { name: dismissedBy })}
          {t.rich("quoted", { account: saving.account, at: () => <Ago time={quotedAt} /> })}
        </span>
      </div>
    </li>
  );
}
