import { compact, groupBy } from "es-toolkit";
import { useTranslations } from "next-intl";
import { Fragment, type ReactNode } from "react";
import { CsvButton } from "@/components/charts/csv-button";
import { FigureCard } from "@/components/charts/figure-card";
import type { Cell } from "@/components/data/csv";
import { Money } from "@/components/ui/figures";
import { Table } from "@/components/ui/table";
import type { Dimension } from "@/lib/monitoring/costs/dimensions";
import type { Showback } from "@/lib/monitoring/costs/get-showback";
import { found } from "@/lib/platform/errors";
import { inCents, type SpendCurrency, total } from "@/lib/platform/money";
import { useGroupName } from "./spend-filters";

export function ShowbackReport({
  rows,
  by,
  month,
  purse: { currency, sandbox },
}: {
  rows: Showback["rows"];
  by: Dimension;
  month: string;
  purse: SpendCurrency;
}): ReactNode {
  const t = useTranslations("costs");
  const nameOf = useGroupName(by);
  const cents = inCents(rows.map(({ billed }) => billed));
  const groups = Object.values(
    groupBy(
      rows.map((row, index) => ({ ...row, cents: cents[index] ?? "0" })),
      ({ key }) => JSON.stringify(key),
    ),
  );
  const columns = [t(`dimensions.${by}`), t("dimensions.deployment"), t("bill")];
  const csv = (some = rows): Cell[][] => [
    [t("month"), ...columns, t("currency")],
    ...some.map((row) => [
      month,
      nameOf(row),
      row.deployment ?? t("unmatched"),
      Number(row.billed),
      currency,
    ]),
  ];
  return (
    <FigureCard title={t("report", { month })} fileName={`showback-${month}`} sandbox={sandbox} csv={csv}>
      <Table label={t("report", { month })} columns={columns}>
        {groups.map((own, position) => (
          <Fragment key={position}>
            <tr className="bg-sunken font-medium">
              <td>{nameOf(found(own[0]))}</td>
              <td>
                <CsvButton
                  name={compact([sandbox && "sandbox", "showback", month, nameOf(found(own[0]))]).join("-")}
                  rows={() => csv(own)}
                />
              </td>
              <td>
                <Money amount={total(own.map((row) => row.cents))} currency={currency} />
              </td>
            </tr>
            {own.map((row) => (
              <tr key={row.deploymentId}>
                <td />
                <td>{row.deployment ?? t("unmatched")}</td>
                <td>
                  <Money amount={row.cents} currency={currency} />
                </td>
              </tr>
            ))}
          </Fragment>
        ))}
        <tr className="font-medium">
          <td colSpan={2}>{t("total")}</td>
          <td>
            <Money amount={total(cents)} currency={currency} />
          </td>
        </tr>
      </Table>
    </FigureCard>
  );
}
