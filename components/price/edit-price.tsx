import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Money } from "@/components/ui/figures";
import type { Price } from "@/lib/blueprints/price";
import { PriceTotal } from "./price-card";

/** What the way to a price costs, where an edit does not simply switch from one to the other. */
export function EditPrice({ price }: { price: Price | undefined }): ReactNode {
  const t = useTranslations("price");
  if (!price?.atFirst && !price?.purchases?.length) return null;
  return (
    <div className="space-y-2 border-b pb-3">
      {price.atFirst && (
        <>
          <p className="flex flex-wrap justify-between gap-x-3 font-medium">
            {t("atFirst")}
            <PriceTotal price={{ ...price, totals: price.atFirst }} per="month" />
          </p>
          <p className="text-xs text-dim">{t("atFirstHelp")}</p>
        </>
      )}
      {price.purchases?.map(({ quantity = 0, term, amounts }, index) => (
        <p key={index} className="flex flex-wrap justify-between gap-x-3 font-medium text-warn">
          {t("purchase", { quantity, count: term?.count ?? 0, unit: term?.unit ?? "Month" })}
          <span>
            {amounts ? <Money amount={amounts.upfront} currency={amounts.currency} /> : t("unknown")}
          </span>
        </p>
      ))}
    </div>
  );
}
