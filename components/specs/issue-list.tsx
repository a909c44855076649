import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { problemOf } from "@/components/data/use-read";
import { IssueText } from "@/components/ui/labelled";
import { NamedIssue } from "@/components/ui/named-issue";
import { Notice } from "@/components/ui/notice";
import type { FileIssue } from "@/lib/platform/issues";

const MOST_SHOWN = 20;

/** Fields go by their labels. `inFile` keeps the paths, which are what the reader finds in a file. */
export function IssueList({ issues, inFile }: { issues: FileIssue[]; inFile?: boolean }): ReactNode {
  const t = useTranslations("specFiles");
  const [all, setAll] = useState(false);
  return (
    <ul className="space-y-1">
      {(all ? issues : issues.slice(0, MOST_SHOWN)).map((issue, index) => (
        <li key={index} className="wrap-anywhere">
          {issue.line && <span className="font-medium">{t("line", { line: issue.line })} </span>}
          {inFile && issue.path && <code className="text-xs">{issue.path}: </code>}
          {inFile ? <IssueText issue={issue} /> : <NamedIssue issue={issue} />}
        </li>
      ))}
      {!all && issues.length > MOST_SHOWN && (
        <li>
          <button type="button" className="link" onClick={() => setAll(true)}>
            {t("more", { count: issues.length - MOST_SHOWN })}
          </button>
        </li>
      )}
    </ul>
  );
}

/** For a dialog that shows only part of a spec: the issues at fields that it does not show. */
export function OtherIssues({ error, shown }: { error: Error | null; shown: string[] }): ReactNode {
  const problem = error && problemOf(error);
  const issues = (problem?.code === "invalid" ? (problem.issues ?? []) : []).filter(
    ({ path }) => path && !shown.includes(path),
  );
  return (
    issues.length > 0 && (
      <Notice tone="bad">
        <IssueList issues={issues} />
      </Notice>
    )
  );
}
