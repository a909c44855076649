import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ActionButton } from "@/components/actions/action-button";
import type { DeploymentProps } from "@/components/data/deployment-props";
import { useRead } from "@/components/data/use-read";
import { RelationContext } from "@/components/data/viewer";
import { LIVE } from "@/components/monitoring/freshness";
import { RunBadge } from "@/components/runs/run-badge";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { DialogButton } from "@/components/ui/dialog";
import { Fetched } from "@/components/ui/fetched";
import { Ago } from "@/components/ui/figures";
import { IssueText } from "@/components/ui/labelled";
import { Link } from "@/components/ui/link";
import { Notice, ProblemText, RuleIssues } from "@/components/ui/notice";
import { Facts } from "@/components/ui/table";
import { useBoundsRows } from "@/components/workloads/following-bounds";
import type { FollowingView } from "@/lib/workloads/nodes/following";
import { FollowingDialog } from "./following-dialog";

function State({ following }: Pick<FollowingView, "following">): ReactNode {
  const t = useTranslations("following");
  const bounds = useBoundsRows(following);
  if (!following) return <p className="text-dim">{t("help")}</p>;
  const { allowed, missed, decidedAt, problem } = following;
  return (
    <>
      {problem && (
        <Notice tone="warn" title={t("stuck")}>
          <ProblemText problem={problem} />
          <RuleIssues problem={problem} />
        </Notice>
      )}
      <Facts
        rows={[
          ...bounds,
          [t("balance"), t("balanceOf", { allowed, missed })],
          [t("decided"), decidedAt ? <Ago key="decided" time={decidedAt} /> : t("notYet")],
        ]}
      />
      <p className="text-xs text-dim">{t("whenItMoves")}</p>
    </>
  );
}

export function FollowingCard({ deployment }: DeploymentProps): ReactNode {
  const t = useTranslations("following");
  const { id, relation } = deployment;
  const query = useRead("getFollowing", id, LIVE);
  const waits = useRead("getWorkload", id).data?.requests.some(({ request }) => request.kind === "follow");
  return (
    <RelationContext value={relation}>
      <Card title={t("title")} aside={query.data?.following && <Badge tone="good">{t("on")}</Badge>}>
        <Fetched query={query}>
          {(view) => (
            <>
              <State following={view.following} />
              {waits && <Notice tone="accent">{t("requested")}</Notice>}
              <div className="flex flex-wrap gap-2">
                <DialogButton
                  small
                  needs="own"
                  name="follow"
                  dialog={<FollowingDialog {...{ deployment, view }} />}
                >
                  {t(view.following ? "change" : "turnOn")}
                </DialogButton>
                {view.following && (
                  <ActionButton small needs="edit" operation="stopFollowing" input={id}>
                    {t("turnOff")}
                  </ActionButton>
                )}
              </div>
              <ul aria-label={t("moves")} className="space-y-2 border-t pt-3 empty:hidden">
                {view.moves.map((run) => (
                  <li key={run.id}>
                    <div className="flex flex-wrap items-center gap-2">
                      <Link className="link" href={`/runs/${run.id}`}>
                        {t("run", { number: run.number })}
                      </Link>
                      <RunBadge run={run} />
                      <span className="text-xs text-dim">
                        <Ago time={run.createdAt} />
                      </span>
                    </div>
                    {run.reason && <IssueText issue={run.reason} />}
                  </li>
                ))}
              </ul>
            </>
          )}
        </Fetched>
      </Card>
    </RelationContext>
  );
}
