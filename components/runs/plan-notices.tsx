import { useFormatter, useMessages, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ActionButton } from "@/components/actions/action-button";
import { useBlueprint } from "@/components/data/use-blueprint";
import { useFormWords } from "@/components/form/form-words";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import type { RunPlan } from "@/lib/provisioning/core/plan";
import type { RunView } from "@/lib/provisioning/runs/get-run";
import type { Impact } from "@/lib/provisioning/runs/impact";
import type { Dependent } from "@/lib/provisioning/store/dependents";
import { EndedJobs } from "./ended-jobs";
import { PlanNotesView } from "./plan-notes";
import { ResourceTitle } from "./resource-title";

function Dependents({ dependents }: { dependents: Dependent[] }): ReactNode {
  const t = useTranslations("run");
  const { blueprints } = useMessages();
  return (
    <Notice tone="bad" title={t("dependents")}>
      <p>{t("dependentsHelp")}</p>
      <ul className="space-y-1.5">
        {dependents.map(({ id, name, blueprintId }) => (
          <li key={id} className="flex flex-wrap items-center gap-2">
            <Link className="link" href={`/deployments/${id}`}>
              {name}
            </Link>
            <span className="text-dim">{blueprints[blueprintId]?.title}</span>
            <ActionButton
              small
              needs="deploy"
              operation="planDestroy"
              input={{ deploymentId: id, keepStorage: true }}
            >
              {t("destroyFirst", { name })}
            </ActionButton>
          </li>
        ))}
      </ul>
    </Notice>
  );
}

function Unread({ blueprintId }: { blueprintId: string }): ReactNode {
  const t = useTranslations("importing");
  const words = useFormWords();
  const format = useFormatter();
  const { data: blueprint } = useBlueprint(blueprintId);
  const labels = Object.entries(blueprint?.fields ?? {}).flatMap(([name, { unread }]) =>
    unread ? [words.label(name)] : [],
  );
  return (
    <Notice tone="accent" title={t("matches")}>
      {labels.length > 0 && t("unread", { fields: format.list(labels) })}
    </Notice>
  );
}

/** What to know before confirming that the plan's steps do not show. */
export function PlanNotices({
  run,
  plan,
  impact,
}: {
  run: RunView;
  plan: RunPlan;
  impact: Impact | undefined;
}): ReactNode {
  const t = useTranslations("run");
  const format = useFormatter();
  return (
    <>
      {run.kind === "import" && <Unread blueprintId={run.deployment.blueprintId} />}
      {run.clearance.jobs.length > 0 && <EndedJobs jobs={run.clearance.jobs} />}
      {impact && impact.dependents.length > 0 && <Dependents dependents={impact.dependents} />}
      {impact && !impact.occupants && <Notice tone="warn">{t("occupantsUnknown")}</Notice>}
      {impact?.occupants?.[0] && (
        <Notice tone="bad" title={t("occupants")}>
          {format.list(impact.occupants)}
        </Notice>
      )}
      {plan.unrecorded.length > 0 && (
        <Notice tone="bad" title={t("unrecorded")}>
          <ul>
            {plan.unrecorded.map((resource) => (
              <li key={resource.name}>
                <ResourceTitle resource={resource} />
              </li>
            ))}
          </ul>
          <p>{t("unrecordedHelp")}</p>
        </Notice>
      )}
      {plan.notes && <PlanNotesView notes={plan.notes} />}
    </>
  );
}
