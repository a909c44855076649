import clsx from "clsx";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { FigureCard } from "@/components/charts/figure-card";
import { Money, Percent } from "@/components/ui/figures";
import { Link } from "@/components/ui/link";
import { Stat, Stats } from "@/components/ui/stat";
import { PagedTable } from "@/components/ui/table";
import { found } from "@/lib/platform/errors";
import { inCents, total } from "@/lib/platform/money";
import type { UsageGrouping } from "@/lib/workloads/core/names";
import type { UsageRow } from "@/lib/workloads/usage/get-usage";

export function UsageReport({
  rows,
  by,
  sandbox,
}: {
  rows: UsageRow[];
  by: UsageGrouping;
  sandbox: boolean;
}): ReactNode {
  const t = useTranslations("usage");
  const { currency } = found(rows[0]);
  const cents = inCents(rows.map(({ amount }) => amount));
  const [billed, lost] = [total(cents), total(rows.map((row) => row.lost))];
  const nameOf = ({ kind, label }: UsageRow): string =>
    kind === "user" || kind === "queue" || kind === "job" || kind === "namespace"
      ? label
      : t(`kinds.${kind}`);
  const idle = total(rows.map(({ kind, amount }) => (kind === "idle" ? amount : 0)));
  const columns = [
    t(`groupings.${by}`),
    t("amount"),
    t("share"),
    t("nodeHours"),
    ...(by === "namespace" ? [] : [t("lost")]),
  ];

  return (
    <FigureCard
      title={t("title")}
      fileName={`usage-by-${by}`}
      sandbox={sandbox}
      csv={() => [
        [t(`groupings.${by}`), t("amount"), t("currency"), t("nodeHours"), t("lost")],
        ...rows.map((row) => [nameOf(row), Number(row.amount), currency, row.nodeHours, Number(row.lost)]),
      ]}
    >
      <div className="border-b p-4">
        <Stats>
          <Stat label={t("total")}>
            <Money amount={billed} currency={currency} />
          </Stat>
          <Stat label={t("kinds.idle")}>
            <Money amount={idle} currency={currency} />
          </Stat>
          {by !== "namespace" && (
            <Stat
              label={t("lost")}
              note={
                <Link className="link" href="?tab=jobs&state=interrupted">
                  {t("seeLost")}
                </Link>
              }
            >
              <Money amount={lost} currency={currency} />
            </Stat>
          )}
        </Stats>
      </div>
      <PagedTable
        label={t("title")}
        columns={columns}
        rows={rows.map((row, index) => ({ ...row, amount: cents[index] ?? "0" }))}
      >
        {(row) => (
          <tr key={row.id}>
            <td className={clsx(row.kind !== by && "text-dim")}>{nameOf(row)}</td>
            <td>
              <Money amount={row.amount} currency={currency} />
            </td>
            <td className="text-dim">
              {Number(billed) > 0 && <Percent share={Number(row.amount) / Number(billed)} />}
            </td>
            <td className="tabular-nums">{row.nodeHours > 0 && row.nodeHours.toFixed(1)}</td>
            {by !== "namespace" && (
              <td>{Number(row.lost) > 0 && <Money amount={row.lost} currency={currency} />}</td>
            )}
          </tr>
        )}
      </PagedTable>
    </FigureCard>
  );
}
