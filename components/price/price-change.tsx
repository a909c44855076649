import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Money } from "@/components/ui/figures";
import { Facts } from "@/components/ui/table";
import { atFullScale, type Price } from "@/lib/blueprints/price";
import type { RunView } from "@/lib/provisioning/runs/get-run";
import { EditPrice } from "./edit-price";
import { PriceCard, PriceTotal } from "./price-card";

interface Props {
  before: Price;
  after: Price;
  change: RunView["monthlyChange"];
  per: "hour" | "month";
  labels: [before: string, after: string, change: string];
}

function Comparison({ before, after, change, per, labels }: Props): ReactNode {
  const t = useTranslations("price");
  return (
    <div className="border-b pb-3 [&_dd]:text-right">
      <Facts
        rows={[
          [labels[0], <PriceTotal key="before" price={before} per={per} />],
          [labels[1], <PriceTotal key="after" price={after} per={per} />],
          [
            labels[2],
            change ? (
              <strong key="change">
                <Money {...change} per="month" signed />
              </strong>
            ) : (
              t("unknown")
            ),
          ],
        ]}
      />
    </div>
  );
}

export function PriceChange({ run }: { run: RunView }): ReactNode {
  const t = useTranslations("price");
  const { priceBefore: before, priceAfter: after } = run;
  if (!before || !after) return null;
  return (
    <PriceCard price={after} sandbox={run.deployment.account.sandbox}>
      <Comparison
        {...{ before, after }}
        change={run.monthlyChange}
        per="month"
        labels={[t("before"), t(after.atFirst ? "eventually" : "after"), t("change")]}
      />
      {(before.fullScale ?? after.fullScale) && (
        <Comparison
          before={atFullScale(before)}
          after={atFullScale(after)}
          change={run.fullScaleChange}
          per="hour"
          labels={[t("fullScaleBefore"), t("fullScaleAfter"), t("fullScaleChange")]}
        />
      )}
      <EditPrice price={after} />
    </PriceCard>
  );
}
