import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Elapsed } from "@/components/ui/figures";
import { CATEGORIES } from "@/lib/blueprints/resource-type";
import type { Plan, RunEvent } from "@/lib/engine/types";
import type { RunView } from "@/lib/provisioning/runs/get-run";
import { type Progress, progressOf, rowsOf, type RunEnd } from "./progress";
import { ResourceTitle } from "./resource-title";

const TONES: Record<Progress["state"], Tone> = {
  waiting: "neutral",
  skipped: "neutral",
  started: "accent",
  halfway: "warn",
  undone: "warn",
  unconfirmed: "warn",
  done: "good",
  failed: "bad",
};

export function ResourceTree({
  plan,
  categories,
  events,
  end,
}: {
  plan: Plan;
  categories: RunView["categories"];
  events: RunEvent[];
  end?: RunEnd;
}): ReactNode {
  const t = useTranslations("progress");
  const stepEvents = events.filter(({ type }) => type === "step");
  const rows = rowsOf(plan.steps).map((step) => ({ step, ...progressOf(step, stepEvents, end) }));
  const done = rows.filter(({ state }) => state === "done").length;
  return (
    <Card
      title={t("title")}
      aside={
        <span role="status" className="text-xs text-dim">
          {t("count", { done, total: rows.length })}
        </span>
      }
    >
      <ul className="space-y-3">
        {CATEGORIES.map((category) => {
          const members = rows.filter(({ step }) => categories[step.type] === category);
          return (
            members.length > 0 && (
              <li key={category}>
                <span className="caption">{t(`categories.${category}`)}</span>
                <ul className="mt-1 ml-1 border-l">
                  {members.map(({ step, state, operation = "create", from, to }) => (
                    <li
                      key={`${step.name} ${step.id} ${step.action}`}
                      className="flex min-h-8 items-center gap-2 before:w-3 before:shrink-0 before:border-t before:border-line"
                    >
                      <ResourceTitle resource={step} />
                      <span className="ml-auto text-xs text-dim">
                        {from && <Elapsed from={from} to={to} />}
                      </span>
                      <Badge tone={TONES[state]} busy={state === "started"}>
                        {t(`states.${state}`, { operation, action: step.action })}
                      </Badge>
                    </li>
                  ))}
                </ul>
              </li>
            )
          );
        })}
      </ul>
    </Card>
  );
}
