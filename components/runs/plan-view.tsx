import clsx from "clsx";
import { countBy, sortBy } from "es-toolkit";
import { ChevronRight } from "lucide-react";
import { useMessages, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import type { Action, Plan, PlanStep } from "@/lib/engine/types";
import { isDestructive } from "@/lib/provisioning/core/plan";
import type { RunView } from "@/lib/provisioning/runs/get-run";
import { ChangeList } from "./change-list";
import { ResourceTitle } from "./resource-title";

/** What can lose data comes first. */
const ORDER: Action[] = ["delete", "replace", "update", "create", "import", "same"];
const TONES: Record<Action, Tone> = {
  delete: "bad",
  replace: "bad",
  update: "accent",
  create: "good",
  import: "good",
  same: "neutral",
};

function Step({ step }: { step: PlanStep }): ReactNode {
  const t = useTranslations("plan");
  const loses = useMessages().resourceTypes[step.type]?.loses;
  const { action, changes, id, deleteFirst } = step;
  const destructive = isDestructive(step);
  const title = (
    <>
      <span className="flex w-20 shrink-0">
        <Badge tone={TONES[action]}>{t(`actions.${action}`)}</Badge>
      </span>
      <ResourceTitle resource={step} />
      <span className="ml-auto font-mono text-xs wrap-anywhere text-dim max-sm:hidden">{id}</span>
    </>
  );
  return (
    <li className={clsx("px-4", destructive && "border-l-2 border-l-bad bg-bad/5")}>
      {action === "create" ? (
        <details className="group">
          <summary className="flex min-h-11 list-none items-center gap-2">
            {title}
            <ChevronRight aria-hidden className="size-4 shrink-0 text-dim group-open:rotate-90" />
          </summary>
          <div className="pb-3">
            <ChangeList changes={changes} fresh />
          </div>
        </details>
      ) : (
        <>
          <div className="flex min-h-11 items-center gap-2">{title}</div>
          <div className="space-y-2 pb-3 empty:hidden">
            {step.broken && (
              <p className="font-medium">{t(action === "replace" ? "replacesBroken" : "broken")}</p>
            )}
            {destructive && loses && !step.broken && <p className="font-medium text-bad">{loses}</p>}
            {step.preparation && <p className="font-medium">{t(`preparations.${step.preparation}`)}</p>}
            {action === "replace" && (
              <p className="text-dim">{t(deleteFirst ? "deleteFirst" : "createFirst")}</p>
            )}
            {changes.length > 0 && (
              <ChangeList changes={sortBy(changes, [(change) => !change.causesReplacement])} />
            )}
          </div>
        </>
      )}
    </li>
  );
}

export function PlanView({
  plan: { steps },
  categories,
}: { plan: Plan } & Pick<RunView, "categories">): ReactNode {
  const t = useTranslations("plan");
  const counts = countBy(steps, ({ action }) => action);
  return (
    <Card
      flush
      title={t("title")}
      aside={ORDER.map(
        (action) =>
          counts[action] > 0 && (
            <Badge key={action} tone={TONES[action]}>
              {t(`counts.${action}`, { count: counts[action] })}
            </Badge>
          ),
      )}
    >
      <ul className="divide-y">
        {sortBy(steps, [
          ({ action }) => ORDER.indexOf(action),
          (step) => Object.keys(categories).indexOf(step.type) * (isDestructive(step) ? -1 : 1),
          "name",
        ]).map((step) => (
          <Step key={`${step.type} ${step.name} ${step.id}`} step={step} />
        ))}
      </ul>
    </Card>
  );
}
