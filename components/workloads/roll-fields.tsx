import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Typed } from "@/components/data/use-typed";
import { useRead } from "@/components/data/use-read";
import { Money } from "@/components/ui/figures";
import { CheckField, TextField } from "@/components/ui/labelled";
import { foldNumber } from "@/lib/platform/typing";
import { groupBatch } from "@/lib/workloads/core/group-batch";

export const ROLL_DEFAULTS = { batchSize: "1", surge: true, wholePool: false };

/** Says what the extra nodes of one pool's batch cost. */
export function SurgeCost({
  deploymentId,
  name,
  batchSize,
  nodes,
  surge,
  neverBuys,
  ofGroup,
}: {
  deploymentId: string;
  name: string;
  batchSize: string;
  nodes: number;
  surge: boolean;
  /** A pool that would buy its new nodes is not rolled. */
  neverBuys?: boolean;
  ofGroup?: boolean;
}): ReactNode {
  const t = useTranslations("nodes");
  const price = useRead("getSurgePrice", deploymentId).data;
  const asked = Math.min(nodes, Math.floor(Number(foldNumber(batchSize))));
  if (!price || !(asked > 0)) return null;
  const count = ofGroup ? groupBatch(asked, nodes).size : asked;
  const { perNode } = price;
  if (perNode && Number(perNode.upfront) > 0)
    return neverBuys ? null : (
      <p className="text-warn">
        {t.rich("rollBuys", {
          name,
          count: nodes,
          cost: () => <Money amount={String(nodes * Number(perNode.upfront))} currency={perNode.currency} />,
        })}
      </p>
    );
  if (!surge) return null;
  return (
    <p className="text-dim">
      {perNode
        ? t.rich("surgeCost", {
            name,
            count,
            cost: () => (
              <Money amount={String(count * Number(perNode.hourly))} currency={perNode.currency} per="hour" />
            ),
          })
        : t("surgeCostUnknown", { name, count })}
    </p>
  );
}

/** Only a pool can do without a surge. The children say what one costs. */
export function RollFields({
  form: { values, field },
  ofPool,
  children,
}: {
  form: Typed<typeof ROLL_DEFAULTS>;
  ofPool: boolean;
  children: ReactNode;
}): ReactNode {
  const t = useTranslations("nodes");
  return (
    <>
      <TextField label={t("batchSize")} inputMode="numeric" {...field("batchSize")} />
      {ofPool && (
        <CheckField
          label={t("surge")}
          help={values.surge ? undefined : t("withoutSurge")}
          {...field("surge")}
        />
      )}
      {children}
      <CheckField label={t("wholePool")} {...field("wholePool")} />
    </>
  );
}
