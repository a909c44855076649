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

export function PriceChange({
  before,
  after,
  sandbox,
}: {
  before: Price;
  after: Price;
  sandbox: boolean;
}): ReactNode {
  const t = useTranslations("price");
  const change = monthlyChange(before, after);
  const worst = (before.fullScale ?? after.fullScale) && {
    change: monthlyChange(atFullScale(before), atFullScale(after)),
  };
  return (
    <PriceCard price={after} sandbox={sandbox}>
      <div className="border-b pb-3 [&_dd]:text-right">
        <Facts
          rows={[
            [t("before"), <PriceTotal key="before" price={before} per="month" />],
            [t(after.atFirst ? "eventually" : "after"), <PriceTotal key="after" price={after} per="month" />],
            [
              t("change"),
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
      {worst && (
        <div className="border-b pb-3 [&_dd]:text-right">
          <Facts
            rows={[
              [t("fullScaleBefore"), <PriceTotal key="before" price={atFullScale(before)} per="hour" />],
              [t("fullScaleAfter"), <PriceTotal key="after" price={atFullScale(after)} per="hour" />],
              [
                t("fullScaleChange"),
                worst.change ? (
                  <strong key="change">
                    <Money {...worst.change} per="month" signed />
                  </strong>
                ) : (
                  t("unknown")
                ),
              ],
            ]}
          />
        </div>
      )}
      <EditPrice price={after} />
    </PriceCard>
  );
}
