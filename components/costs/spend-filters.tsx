import { compact, uniq, uniqBy } from "es-toolkit";
import { Receipt } from "lucide-react";
import { useMessages, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useFilters } from "@/components/data/use-search-param";
import { ButtonLink } from "@/components/ui/button";
import { Empty } from "@/components/ui/empty";
import { FilterSelect } from "@/components/ui/filters";
import { SelectField } from "@/components/ui/labelled";
import { BILLINGS } from "@/lib/clouds/billing";
import type { SpendChoices } from "@/lib/monitoring/costs/choices";
import type { Dimension, SpendGroup } from "@/lib/monitoring/costs/dimensions";
import { isKeyOf } from "@/lib/platform/json";
import { currencyKey } from "./currency-key";

/** Grouping and currency. `by` in the address is a dimension, or `tag` with the key in `tag`. */
export function SpendFilters({
  by,
  dimensions,
  choices,
}: {
  by: Dimension;
  dimensions: readonly Dimension[];
  choices: SpendChoices | undefined;
}): ReactNode {
  const t = useTranslations("costs");
  const [{ tag }, setFilters] = useFilters();
  const { purses = [], purse, tags = [] } = choices ?? {};
  const groupings = [
    ...dimensions
      .filter((dimension) => dimension !== "tag")
      .map((dimension) => [dimension, t(`dimensions.${dimension}`)] as const),
    ...uniq(compact([...tags, tag])).map((key) => [`tag:${key}`, t("byTag", { key })] as const),
  ];
  return (
    <>
      <SelectField
        label={t("by")}
        value={by === "tag" ? `tag:${tag}` : by}
        options={groupings}
        onChange={(picked) =>
          setFilters(
            picked.startsWith("tag:") ? { by: "tag", tag: picked.slice(4) } : { by: picked, tag: undefined },
          )
        }
      />
      {purse && (
        <FilterSelect
          name="purse"
          label={t("currency")}
          value={currencyKey(purse)}
          options={uniqBy([...purses, purse], currencyKey).map((one) => [
            currencyKey(one),
            t(one.converted ? "converted" : "purse", {
              currency: one.currency,
              sandbox: String(one.sandbox),
            }),
          ])}
        />
      )}
    </>
  );
}

const WITHOUT_KEY = {
  tag: "untagged",
  costCentre: "unassigned",
  queue: "noNode",
  billing: "noNode",
  product: "notBilled",
} as const;

export function useGroupName(by: Dimension): (group: Pick<SpendGroup, "label">) => string {
  const t = useTranslations("costs");
  const { blueprints } = useMessages();
  const billings = useTranslations("fleet.billings");
  return ({ label }) => {
    if (label === null) return t(isKeyOf(WITHOUT_KEY, by) ? WITHOUT_KEY[by] : "unmatched");
    if (by === "queue" && label === "(service)") return t("serviceNodes");
    const billing = by === "billing" && BILLINGS.find((one) => one === label);
    if (billing) return billings(billing);
    return (by === "blueprint" ? blueprints[label]?.title : label) || t("emptyTag");
  };
}

export function NoSpend(): ReactNode {
  const t = useTranslations("costs");
  return (
    <Empty framed icon={Receipt} title={t("empty")} text={t("emptyHelp")}>
      <ButtonLink href="/overview">{t("toOverview")}</ButtonLink>
    </Empty>
  );
}
