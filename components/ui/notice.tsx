import clsx from "clsx";
import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { problemOf } from "@/components/data/call";
import type { Problem } from "@/lib/platform/errors";
import { type Tone, TONES } from "./badge";
import { IssueList } from "./issue-list";
import { IssueText } from "./labelled";
import { NamedIssue } from "./named-issue";

const ICONS = { neutral: Info, accent: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

export function Notice({
  tone,
  title,
  action,
  children,
}: {
  tone: Tone;
  title?: string;
  action?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div
      role={tone === "bad" ? "alert" : "status"}
      className={clsx("flex flex-wrap items-start gap-2.5 rounded-lg border px-3 py-2.5", TONES[tone])}
    >
      <Icon aria-hidden className="mt-0.5 size-4 shrink-0" />
      <div className="min-w-40 flex-1 space-y-1.5 wrap-anywhere">
        {title && <p className="font-medium">{title}</p>}
        {children && <div className="space-y-1.5 text-ink">{children}</div>}
      </div>
      {action && <div className="flex flex-wrap items-start gap-2.5">{action}</div>}
    </div>
  );
}

export function ProblemText({ problem }: { problem: Problem }): ReactNode {
  return useTranslations("errors")(problem.code, problem.params);
}

/** The rules and amounts behind a refusal. The issues of `invalid` stand at their fields instead. */
export function RuleIssues({ problem: { code, issues = [] } }: { problem: Problem }): ReactNode {
  return (
    code !== "invalid" &&
    issues.map((issue, index) => (
      <p key={index}>
        {issue.code === "changedMeanwhile" ? <NamedIssue issue={issue} /> : <IssueText issue={issue} />}
      </p>
    ))
  );
}

interface ProblemNoticeProps {
  error: Error | null;
  action?: ReactNode;
  /** The paths whose issues a form shows at their fields. If it is given, any other issue is listed here. */
  shown?: string[];
}

export function ProblemNotice({ error, action, shown }: ProblemNoticeProps): ReactNode {
  if (!error) return null;
  const problem = problemOf(error);
  const issues = shown && problem.code === "invalid" ? problem.issues : undefined;
  const others = issues?.filter(({ path }) => !shown?.includes(path)) ?? [];
  return (
    <Notice tone="bad" action={action}>
      <ProblemText problem={problem} />
      <RuleIssues problem={problem} />
      {others.length > 0 && <IssueList issues={others} />}
    </Notice>
  );
}
