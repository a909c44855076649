import { groupBy, uniq } from "es-toolkit";
import { useFormatter, useMessages, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Unready } from "@/components/accounts/readiness";
import { useFormWords } from "@/components/form/form-words";
import { IssueList } from "@/components/ui/issue-list";
import { Notice } from "@/components/ui/notice";
import { isKeyOf } from "@/lib/platform/json";
import type { PlanNotes } from "@/lib/provisioning/core/plan";
import { MachineList } from "./machine-list";

function LoginGaps({ gaps }: { gaps: string[] }): ReactNode {
  const t = useTranslations("plan");
  const { loginGaps: words } = useMessages();
  return (
    gaps.length > 0 && (
      <Notice tone="accent" title={t("loginGaps")}>
        {gaps.map((gap) => (
          <p key={gap}>{isKeyOf(words, gap) ? words[gap] : gap}</p>
        ))}
      </Notice>
    )
  );
}

export function PlanNotesView({
  notes: { effects, warnings, subscriptions = [], loginGaps, unready },
}: {
  notes: PlanNotes;
}): ReactNode {
  const t = useTranslations();
  const words = useFormWords();
  const format = useFormatter();
  const byChange = groupBy(effects, ({ change }) => change);
  return (
    <>
      <Unready checks={unready} />
      {uniq(effects.map(({ change }) => change)).map((change) => (
        <Notice
          key={change}
          tone="warn"
          title={t("plan.effect", {
            effect: t(`wizard.change.${change}`),
            fields: format.list(uniq(byChange[change].map(({ path }) => words.label(path)))),
          })}
        >
          {t(`wizard.changeHelp.${change}`)}
        </Notice>
      ))}
      {warnings.length > 0 && (
        <Notice tone="warn" title={t("plan.warnings")}>
          <IssueList issues={warnings} />
        </Notice>
      )}
      {subscriptions.length > 0 && (
        <Notice tone="warn" title={t("plan.subscriptions")}>
          <MachineList machines={subscriptions} />
        </Notice>
      )}
      <LoginGaps gaps={loginGaps} />
    </>
  );
}
