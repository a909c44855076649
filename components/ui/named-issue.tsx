import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Issue } from "@/lib/platform/issues";
import { useFieldName } from "./field-name";
import { IssueText } from "./labelled";

/** An issue that stands away from its field, after the field's label. */
export function NamedIssue({ issue }: { issue: Issue }): ReactNode {
  const t = useTranslations("common");
  const nameOf = useFieldName();
  return (
    <>
      {issue.path && <span className="font-medium">{t("field", { label: nameOf(issue.path) })}</span>}
      <IssueText issue={issue} />
    </>
  );
}
