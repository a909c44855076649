import { useMessages, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { BlueprintWords } from "@/components/form/blueprint-words";
import { IssueList } from "@/components/ui/issue-list";
import { Badge } from "@/components/ui/badge";
import { Money } from "@/components/ui/figures";
import { Link } from "@/components/ui/link";
import { ProblemText } from "@/components/ui/notice";
import type { Discovery } from "@/lib/monitoring/discovery/discoveries";
import type { ImportProgress } from "@/lib/monitoring/discovery/imports";

function ImportState({
  progress: { state, runId, problem, failure },
  blueprintId,
}: {
  progress: ImportProgress;
  blueprintId: string | undefined;
}): ReactNode {
  const t = useTranslations();
  const badge = (
    <Badge tone={state === "failed" ? "bad" : state === "held" ? "warn" : undefined}>
      {t(`discovery.states.${state}`)}
    </Badge>
  );
  return (
    <>
      {runId ? (
        <Link href={`/runs/${runId}`} className="link">
          {badge}
        </Link>
      ) : (
        badge
      )}
      <p className="max-w-xs text-xs whitespace-normal text-dim">
        {problem ? <ProblemText problem={problem} /> : failure && t(`failures.${failure.reason}.meaning`)}
      </p>
      {problem?.issues && (
        <div className="max-w-xs text-xs whitespace-normal text-dim">
          <BlueprintWords id={blueprintId}>
            <IssueList issues={problem.issues} />
          </BlueprintWords>
        </div>
      )}
    </>
  );
}

export function DiscoveryRow({ item, box }: { item: Discovery; box: ReactNode }): ReactNode {
  const t = useTranslations("discovery");
  const { blueprints } = useMessages();
  const { id, name, blueprintId, region, detail, size, monthlyCost, deployment, managedBy, unused, leftBy } =
    item;
  return (
    <tr>
      <td className="w-0">{box}</td>
      <td title={id}>
        <p className="max-w-60 truncate">{name}</p>
        <p className="text-xs text-dim">
          {blueprintId ? blueprints[blueprintId]?.title : unused && t(`kinds.${unused}`)}
        </p>
      </td>
      <td>{region}</td>
      <td>
        {size?.nodes ? (
          <>
            {t("nodes", { count: size.nodes })}
            <p className="max-w-52 truncate text-xs text-dim">{size.instanceTypes.join(", ")}</p>
          </>
        ) : (
          detail
        )}
      </td>
      <td>
        {monthlyCost ? (
          <>
            <Money {...monthlyCost} />
            <p className="text-xs text-dim">{t(`sources.${monthlyCost.source}`)}</p>
          </>
        ) : (
          <span className="text-dim">{t("notBilled")}</span>
        )}
      </td>
      <td className="space-x-1.5">
        {deployment ? (
          <Link href={`/deployments/${deployment.id}`} className="link">
            {deployment.name}
          </Link>
        ) : item.import ? (
          <ImportState progress={item.import} blueprintId={blueprintId ?? undefined} />
        ) : (
          <span className="text-dim">{t("unmanaged")}</span>
        )}
        {item.fromEarlierScan && <Badge>{t("fromEarlierScan")}</Badge>}
        {managedBy && <Badge tone="warn">{t("alsoManaged", { tool: managedBy })}</Badge>}
        {unused && <Badge tone="warn">{leftBy ? t("leftBy", { name: leftBy }) : t("unused")}</Badge>}
      </td>
    </tr>
  );
}
