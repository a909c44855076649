import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { IssueList } from "@/components/ui/issue-list";
import { Notice } from "@/components/ui/notice";
import type { Finding } from "@/lib/provisioning/core/verdict";

const EFFECTS = [
  ["block", "bad"],
  ["approve", "warn"],
  ["warn", "neutral"],
] as const;

export function Findings({ findings }: { findings: Finding[] }): ReactNode {
  const t = useTranslations("policy.effects");
  return EFFECTS.map(([effect, tone]) => {
    const own = findings.filter((finding) => finding.effect === effect);
    return (
      own.length > 0 && (
        <Notice key={effect} tone={tone} title={t(effect)}>
          <IssueList issues={own} />
        </Notice>
      )
    );
  });
}
