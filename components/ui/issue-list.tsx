import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { IssueText } from "./labelled";
import { NamedIssue } from "./named-issue";
import type { FileIssue } from "@/lib/platform/issues";

const MAX_SHOWN = 20;

/** Fields go by their labels. `inFile` keeps the paths, which are what the reader finds in a file. */
export function IssueList({ issues, inFile }: { issues: FileIssue[]; inFile?: boolean }): ReactNode {
  const t = useTranslations("common");
  const [all, setAll] = useState(false);
  return (
    <ul className="space-y-1">
      {(all ? issues : issues.slice(0, MAX_SHOWN)).map((issue, index) => (
        <li key={index} className="wrap-anywhere">
          {issue.line && <span className="font-medium">{t("line", { line: issue.line })} </span>}
          {inFile && issue.path && <code className="text-xs">{issue.path}: </code>}
          {inFile ? <IssueText issue={issue} /> : <NamedIssue issue={issue} />}
        </li>
      ))}
      {!all && issues.length > MAX_SHOWN && (
        <li>
          <button type="button" className="link" onClick={() => setAll(true)}>
            {t("more", { count: issues.length - MAX_SHOWN })}
          </button>
        </li>
      )}
    </ul>
  );
}
