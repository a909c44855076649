import { isEmptyObject } from "es-toolkit";
import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { DeploymentProps } from "@/components/data/deployment-props";
import { useBlueprint } from "@/components/data/use-blueprint";
import { ButtonLink } from "@/components/ui/button";
import { Moment } from "@/components/ui/figures";
import { Notice } from "@/components/ui/notice";
import { sizeKey } from "@/lib/blueprints/size-key";
import { changeableSizes, type Sizes } from "@/lib/provisioning/core/sizes";
import { useSizeLabel } from "./use-size-label";

/** The sizes that the end of a scaling, or a budget that has money again, is to put back. */
export function PendingSizes({
  deployment: { blueprintId, spec, scaleBack, heldSizes, heldTimers, openRun, lastRun },
}: DeploymentProps): ReactNode {
  const t = useTranslations("deployment");
  const format = useFormatter();
  const labelOf = useSizeLabel();
  const { data: blueprint } = useBlueprint(blueprintId);
  if (!blueprint) return null;

  const textOf = (sizes: Sizes): string =>
    format.list(
      changeableSizes(blueprint, spec)
        .filter((size) => sizeKey(size) in sizes)
        .map((size) => t("attention.size", { label: labelOf(size), size: sizes[sizeKey(size)] ?? 0 })),
    );
  const goingBack = openRun && lastRun?.trigger === "scaleBack";
  const holdWaits = lastRun?.trigger === "budget" && lastRun.status === "planned";
  return (
    <>
      {scaleBack && !goingBack && !heldTimers.includes("scaleBack") && (
        <Notice tone={scaleBack.waits || scaleBack.overdue ? "warn" : "neutral"}>
          <p>
            {t.rich(
              `attention.${scaleBack.overdue ? "scaleBackOverdue" : scaleBack.waits ? "scaleBackWaits" : "scalesBack"}`,
              { at: () => <Moment time={scaleBack.at} />, sizes: textOf(scaleBack.sizes) },
            )}
          </p>
        </Notice>
      )}
      {heldSizes && (holdWaits || !isEmptyObject(heldSizes)) && (
        <Notice
          tone="bad"
          title={t(holdWaits ? "attention.budgetWaits" : "attention.budgetHolds")}
          action={
            <ButtonLink small href="/costs/budgets">
              {t("seeBudgets")}
            </ButtonLink>
          }
        >
          {holdWaits
            ? t("attention.budgetWaitsHelp")
            : t("attention.budgetHoldsHelp", { sizes: textOf(heldSizes) })}
        </Notice>
      )}
    </>
  );
}
