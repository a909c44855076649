import { Boxes } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ActionButton } from "@/components/actions/action-button";
import { ChangeList } from "@/components/runs/change-list";
import { ResourceTitle } from "@/components/runs/resource-title";
import { RunBadge } from "@/components/runs/run-badge";
import { Badge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Copyable } from "@/components/ui/copy";
import { Empty } from "@/components/ui/empty";
import { Ago, Elapsed } from "@/components/ui/figures";
import { Link } from "@/components/ui/link";
import { Table } from "@/components/ui/table";
import type { DeploymentView } from "@/lib/provisioning/deployments/get-deployment";

const STATE_TONES = { applied: "good", partlyApplied: "warn", notApplied: "neutral" } as const;

interface Props {
  deployment: DeploymentView;
}

export function ResourcesTab({ deployment: { resources } }: Props): ReactNode {
  const t = useTranslations("deployment");
  return resources.length === 0 ? (
    <Empty framed icon={Boxes} title={t("noResources")} />
  ) : (
    <Table framed label={t("tabs.resources")} columns={[t("resource"), t("type"), t("id")]}>
      {resources.map((resource) => (
        <tr key={resource.id}>
          <td>
            <span className="flex items-center gap-2">
              <ResourceTitle resource={resource} />
              {resource.broken && <Badge tone="bad">{t("broken")}</Badge>}
            </span>
          </td>
          <td className="font-mono text-xs text-dim">{resource.type}</td>
          <td className="[&_code]:wrap-normal">
            <Copyable>{resource.id}</Copyable>
          </td>
        </tr>
      ))}
    </Table>
  );
}

export function RevisionsTab({ deployment: { id, revisions, appliedRevision } }: Props): ReactNode {
  const t = useTranslations("deployment");
  return (
    <div className="space-y-4">
      {revisions.map(({ number, follows, state, current, applied, author, createdAt, changes }) => (
        <Card
          key={number}
          title={t("revisionNumber", { number })}
          aside={
            <>
              {(current || state !== "applied") && (
                <Badge tone={STATE_TONES[state]}>{t(`revisionStates.${state}`)}</Badge>
              )}
              <span className="px-1 text-xs text-dim">
                {author} · <Ago time={createdAt} />
              </span>
              {appliedRevision && applied && number !== appliedRevision && (
                <ActionButton
                  small
                  needs="edit"
                  operation="planRollBack"
                  input={{ deploymentId: id, revision: number }}
                >
                  {t(number < appliedRevision ? "rollBack" : "planRevision")}
                </ActionButton>
              )}
              <ButtonLink small href={`/deployments/${id}/edit?revision=${number}`} needs="edit">
                {t("editFrom")}
              </ButtonLink>
            </>
          }
        >
          {follows && <p className="text-xs text-dim">{t("against", { number: follows })}</p>}
          {changes.length > 0 ? (
            <ChangeList changes={changes} fresh={!follows} />
          ) : (
            <p className="text-dim">{t("noVisibleChange")}</p>
          )}
        </Card>
      ))}
    </div>
  );
}

export function RunsTab({ deployment: { runs } }: Props): ReactNode {
  const t = useTranslations("deployment");
  const run = useTranslations("run");
  return (
    <Table
      framed
      label={t("tabs.runs")}
      columns={[t("run"), t("status"), t("revision"), t("startedBy"), t("started"), t("applyTime")]}
    >
      {runs.map((one) => (
        <tr key={one.id}>
          <td>
            <Link href={`/runs/${one.id}`} className="link">
              {run("title", { kind: one.kind, number: one.number })}
            </Link>
          </td>
          <td>
            <RunBadge run={one} />
          </td>
          <td>{one.revision}</td>
          <td>{one.trigger ? run(`triggers.${one.trigger}`) : one.author}</td>
          <td className="text-dim">
            <Ago time={one.createdAt} />
          </td>
          <td className="text-dim">
            {one.confirmedAt && <Elapsed from={one.confirmedAt} to={one.finishedAt} />}
          </td>
        </tr>
      ))}
    </Table>
  );
}
