import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Money } from "@/components/ui/figures";
import { Facts } from "@/components/ui/table";
import { monthlyChange, type Price } from "@/lib/blueprints/price";
import { EditPrice } from "./edit-price";
import { PriceCard, PriceTotal } from "./price-card";

function atFullScale(price: Price): Price {
  return { ...price, totals: price.fullScale ?? price.totals };
}

interface Props {
  before: Price;
  after: Price;
}

function Comparison({
  before,
  after,
  per,
  labels,
}: Props & { per: "hour" | "month"; labels: readonly [string, string, string] }): ReactNode {
  const t = useTranslations("price");
  const change = monthlyChange(before, after);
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

export function PriceChange({ before, after, sandbox }: Props & { sandbox: boolean }): ReactNode {
  const t = useTranslations("price");
  const labels = [t("before"), t(after.atFirst ? "eventually" : "after"), t("change")] as const;
  return (
    <PriceCard price={after} sandbox={sandbox}>
      <Comparison {...{ before, after, labels }} per="month" />
      {(before.fullScale ?? after.fullScale) && (
        <Comparison
          before={atFullScale(before)}
          after={atFullScale(after)}
          per="hour"
          labels={[t("fullScaleBefore"), t("fullScaleAfter"), t("fullScaleChange")]}
        />
      )}
      <EditPrice price={after} />
    </PriceCard>
  );
}
