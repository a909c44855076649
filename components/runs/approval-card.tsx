import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useAction } from "@/components/data/use-action";
import { useTyped } from "@/components/data/use-typed";
import { useDenial, useViewer } from "@/components/data/viewer";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Ago } from "@/components/ui/figures";
import { TextField } from "@/components/ui/labelled";
import { ProblemNotice } from "@/components/ui/notice";
import type { Role } from "@/lib/identity/core/role-names";
import { isAtLeast } from "@/lib/identity/core/roles";
import type { ReviewView } from "@/lib/provisioning/approvals/clearance";
import type { RunView } from "@/lib/provisioning/runs/get-run";

const TONES = { request: "accent", comment: "neutral", approve: "good", reject: "bad" } as const;

/** Why the viewer may neither approve nor reject, if so. */
export function useCannotDecide(authorId: string, approvers: Role): string | undefined {
  const t = useTranslations("errors");
  const { userId, role } = useViewer();
  const denial = useDenial("edit");
  if (denial) return denial;
  if (authorId === userId) return t("ownRun");
  return isAtLeast(role, approvers)
    ? undefined
    : t("forbidden", { permission: approvers === "admin" ? "manageTeam" : "approve" });
}

function ReviewForm({ run: { id, authorId, clearance } }: { run: RunView }): ReactNode {
  const t = useTranslations();
  const denial = useDenial("edit");
  const action = useAction("reviewRun");
  const { values, set, field } = useTyped({ comment: "" }, action);
  const undecided = clearance.reasons.length > 0 && !clearance.approved;
  const cannotDecide = useCannotDecide(authorId, clearance.approvers);
  const button = (kind: ReviewView["kind"], blocked: string | undefined, primary?: boolean): ReactNode => (
    <Button
      variant={primary ? "primary" : "plain"}
      blocked={blocked}
      disabled={action.isPending}
      onClick={() => action.mutate({ runId: id, kind, ...values }, { onSuccess: () => set({ comment: "" }) })}
    >
      {t(`approval.do.${kind}`)}
    </Button>
  );
  return (
    <>
      <TextField
        label={t("approval.comment")}
        optional
        maxLength={2000}
        autoComplete="off"
        {...field("comment")}
      />
      <ProblemNotice error={action.error} />
      <div className="flex flex-wrap gap-2">
        {undecided &&
          cannotDecide &&
          button("request", denial, !clearance.reviews.some(({ kind }) => kind === "request"))}
        {undecided && button("approve", cannotDecide, !cannotDecide)}
        {undecided && button("reject", cannotDecide)}
        {button("comment", denial)}
      </div>
      {undecided && <p className="text-xs text-dim">{cannotDecide}</p>}
    </>
  );
}

export function ApprovalCard({ run }: { run: RunView }): ReactNode {
  const t = useTranslations("approval");
  const format = useFormatter();
  const { reasons, approved, approvers, reviews } = run.clearance;
  return (
    <Card
      title={t("title")}
      aside={
        reasons.length > 0 && (
          <Badge tone={approved ? "good" : "warn"}>{t(approved ? "approved" : "needed")}</Badge>
        )
      }
    >
      {reasons.length > 0 && (
        <p>
          {t("why", { approvers, reasons: format.list(reasons.map((reason) => t(`reasons.${reason}`))) })}
        </p>
      )}
      <ul className="space-y-2 empty:hidden">
        {reviews.map(({ id, kind, author, comment, createdAt }) => (
          <li key={id} className="space-y-0.5 wrap-anywhere">
            <p className="text-xs text-dim">
              <Badge tone={TONES[kind]}>{t(`did.${kind}`)}</Badge> {author} · <Ago time={createdAt} />
            </p>
            <p>{comment}</p>
          </li>
        ))}
      </ul>
      {run.status === "planned" && <ReviewForm run={run} />}
    </Card>
  );
}
