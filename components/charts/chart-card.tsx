import clsx from "clsx";
import { ChartColumn, Table2 } from "lucide-react";
import { useTranslations } from "next-intl";
import dynamic from "next/dynamic";
import type { ReactNode } from "react";
import { numberCell } from "@/components/data/csv";
import { useSearchParam } from "@/components/data/use-search-param";
import { Button } from "@/components/ui/button";
import { Moment, Money } from "@/components/ui/figures";
import { PagedTable } from "@/components/ui/table";
import { FigureCard } from "./figure-card";
import type { ChartData } from "./series";

const Plot = dynamic(async () => (await import("./plot")).Plot, { ssr: false });

function Figures({
  title,
  data: { series, rows, daily, currency },
}: {
  title: string;
  data: ChartData;
}): ReactNode {
  const t = useTranslations("charts");
  return (
    <PagedTable
      label={title}
      columns={[t(daily ? "day" : "time"), ...series.map(({ label }) => label)]}
      rows={rows.toReversed()}
    >
      {({ x, values }, position) => (
        <tr key={position}>
          <td>{daily ? x : <Moment time={x} />}</td>
          {values.map((value, index) => (
            <td key={index} className="tabular-nums">
              {value === null ? (
                "–"
              ) : currency ? (
                <Money amount={String(value)} currency={currency} per={daily ? undefined : "hour"} />
              ) : (
                value
              )}
            </td>
          ))}
        </tr>
      )}
    </PagedTable>
  );
}

interface Props {
  title: string;
  fileName: string;
  data: ChartData;
  sandbox: boolean;
  /** Says where the figures come from. */
  children?: ReactNode;
}

/** A chart, with the same figures as a table and as CSV. */
export function ChartCard({ title, fileName, data, sandbox, children }: Props): ReactNode {
  const t = useTranslations("charts");
  const [view, setView] = useSearchParam("view", "replaceState");
  const asTable = view === "table";
  const heading = [
    t(data.daily ? "day" : "time"),
    ...data.series.map(({ label }) => (data.currency ? `${label} (${data.currency})` : label)),
  ];
  return (
    <FigureCard
      title={title}
      fileName={fileName}
      sandbox={sandbox}
      csv={() => [heading, ...data.rows.map(({ x, values }) => [x, ...values.map(numberCell)])]}
      aside={
        <Button
          small
          icon={asTable ? ChartColumn : Table2}
          onClick={() => setView(asTable ? undefined : "table")}
        >
          {t(asTable ? "chart" : "table")}
        </Button>
      }
    >
      {asTable ? (
        <Figures {...{ title, data }} />
      ) : (
        <div className="space-y-2 p-4">
          <div className="h-65 overflow-hidden">
            <Plot {...{ title, data }} />
          </div>
          <ul className="flex flex-wrap gap-x-4 gap-y-1 text-xs">
            {data.series.map(({ label, kind, color }, index) => (
              <li key={index} className="flex items-center gap-1.5 wrap-anywhere">
                <span
                  aria-hidden
                  style={{ borderColor: color }}
                  className={clsx(
                    "w-3 shrink-0",
                    {
                      bar: "border-t-12",
                      area: "border-t-12",
                      step: "border-t-2",
                      mark: "border-t-2 border-dashed",
                    }[kind],
                  )}
                />
                {label}
              </li>
            ))}
          </ul>
        </div>
      )}
      {children && <p className="border-t px-4 py-2 text-xs text-dim">{children}</p>}
    </FigureCard>
  );
}
