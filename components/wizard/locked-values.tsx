import { toPath } from "es-toolkit/compat";
import { omit } from "es-toolkit";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ChangeList } from "@/components/runs/change-list";
import { IssueList } from "@/components/ui/issue-list";
import { Notice } from "@/components/ui/notice";
import { type Issue, rootOf } from "@/lib/platform/issues";
import type { TemplateLock } from "@/lib/provisioning/store/template-locks";
import { diffSpecs } from "@/lib/spec/diff";

/** What a template has fixed, and what is wrong with it that its user cannot mend. */
export function LockedValues({
  lock: { template, spec, open, limits = [] },
  issues,
}: {
  lock: TemplateLock;
  issues: Issue[];
}): ReactNode {
  const t = useTranslations("templates");
  const faults = issues.filter(
    ({ path }) =>
      ![...open, "name", "expiresInDays"].includes(rootOf(path)) &&
      !limits.some((limit) => limit.path === path),
  );
  return (
    <>
      {faults.length > 0 && (
        <Notice tone="bad" title={t("needsMending")}>
          <IssueList issues={faults} />
        </Notice>
      )}
      <details className="border-t pt-3">
        <summary className="font-medium text-dim">{t("lockedBy", { name: template })}</summary>
        <div className="pt-3">
          <ChangeList
            fresh
            changes={diffSpecs({}, omit(spec, open)).filter(
              ({ path }) => !limits.some((limit) => limit.path === toPath(path).join(".")),
            )}
          />
        </div>
      </details>
    </>
  );
}
