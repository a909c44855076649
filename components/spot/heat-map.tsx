import { uniq, uniqBy } from "es-toolkit";
import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { FigureCard } from "@/components/charts/figure-card";
import { type Cell, numberCell } from "@/components/data/csv";
import { useFilters } from "@/components/data/use-search-param";
import { Table } from "@/components/ui/table";
import type { Stock } from "@/lib/clouds/types";
import type { MarketView } from "@/lib/monitoring/spot/get-market";
import { isKeyOf } from "@/lib/platform/json";

type Row = MarketView["markets"][number];

const STOCK_LEVELS: Record<Stock, number> = { available: 2, low: 1, soldOut: 0 };
const per = (unit: "cpu" | "memory" | "gpu") => (market: Row) =>
  market[unit] > 0 ? Number(market.price) / market[unit] : null;

const MEASURES = {
  discount: {
    higherIsBetter: true,
    of: ({ price, onDemand }: Row) => (onDemand ? 1 - Number(price) / Number(onDemand) : null),
  },
  interruptions: {
    higherIsBetter: false,
    of: ({ interruptionRate }: Row) => interruptionRate && interruptionRate / 100,
  },
  stock: { higherIsBetter: true, of: ({ stock }: Row) => STOCK_LEVELS[stock] },
  price: { higherIsBetter: false, of: ({ price }: Row) => Number(price) },
  perCpu: { higherIsBetter: false, of: per("cpu") },
  perMemory: { higherIsBetter: false, of: per("memory") },
  perGpu: { higherIsBetter: false, of: per("gpu") },
};
const NAMES = Object.keys(MEASURES).filter((name) => isKeyOf(MEASURES, name));

/** Types by zones. The darker a cell, the better its market. */
export function HeatMap({
  markets,
  sandbox,
  action,
}: {
  markets: Row[];
  sandbox: boolean;
  action(instanceType: string): ReactNode;
}): ReactNode {
  const t = useTranslations("market");
  const format = useFormatter();
  const [filters, setFilters] = useFilters();
  const name = NAMES.find((one) => one === filters.measure) ?? (markets[0]?.onDemand ? "discount" : "price");
  const { of, higherIsBetter } = MEASURES[name];
  const zones = uniq(markets.map(({ zone }) => zone)).sort();
  const values =
    name === "stock" ? Object.values(STOCK_LEVELS) : markets.flatMap((market) => of(market) ?? []);
  const [min, max] = [Math.min(...values), Math.max(...values)];

  function cell(market: Row | undefined, zone: string): ReactNode {
    const value = market && of(market);
    if (!market || value === null || value === undefined)
      return (
        <td key={zone} className="text-dim">
          {market ? "–" : t("notSold")}
        </td>
      );
    const rank = max > min ? (higherIsBetter ? value - min : max - value) / (max - min) : 0.5;
    const style =
      name === "discount" || name === "interruptions"
        ? { style: "percent" as const }
        : { style: "currency" as const, currency: market.currency, maximumSignificantDigits: 3 };
    return (
      <td
        key={zone}
        className="tabular-nums"
        style={{
          background: `color-mix(in srgb, var(--accent) ${Math.round(3 + 35 * rank)}%, var(--surface))`,
        }}
      >
        {name === "stock" ? t(`stocks.${market.stock}`) : format.number(value, style)}
        {name !== "stock" && market.stock === "soldOut" && (
          <span className="ml-2 text-xs">{t("stocks.soldOut")}</span>
        )}
      </td>
    );
  }

  const csv = (): Cell[][] => [
    [
      t("type"),
      t("zone"),
      t("currency"),
      t("onDemand"),
      ...NAMES.map((one) => t(`measures.${one}`)),
      t("time"),
    ],
    ...markets.map((market) => [
      market.instanceType,
      market.zone,
      market.currency,
      numberCell(market.onDemand),
      ...NAMES.map((one) => (one === "stock" ? t(`stocks.${market.stock}`) : MEASURES[one].of(market))),
      market.at,
    ]),
  ];
  return (
    <FigureCard
      title={t("heatMap")}
      fileName="spot-markets"
      sandbox={sandbox}
      csv={csv}
      aside={
        <select
          aria-label={t("measure")}
          className="control min-h-7 w-auto text-xs"
          value={name}
          onChange={(event) => setFilters({ measure: event.target.value })}
        >
          {NAMES.map((one) => (
            <option key={one} value={one}>
              {t(`measures.${one}`)}
            </option>
          ))}
        </select>
      }
    >
      <Table label={t("heatMap")} columns={[t("type"), t("size"), ...zones, t("collection")]}>
        {uniqBy(markets, ({ instanceType }) => instanceType).map(({ instanceType, cpu, memory, gpu }) => (
          <tr key={instanceType}>
            <td>
              <button type="button" className="link" onClick={() => setFilters({ type: instanceType })}>
                {instanceType}
              </button>
            </td>
            <td className="text-dim">{t("sizeOf", { cpu, memory, gpu })}</td>
            {zones.map((zone) =>
              cell(
                markets.find((one) => one.instanceType === instanceType && one.zone === zone),
                zone,
              ),
            )}
            <td>{action(instanceType)}</td>
          </tr>
        ))}
      </Table>
      <p className="border-t px-4 py-2 text-xs text-dim">{t("heatMapNote")}</p>
    </FigureCard>
  );
}
