import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ChartCard } from "@/components/charts/chart-card";
import { FigureCard } from "@/components/charts/figure-card";
import { type Series, seriesColor } from "@/components/charts/series";
import type { Cell } from "@/components/data/csv";
import { Badge, type Tone } from "@/components/ui/badge";
import { Moment } from "@/components/ui/figures";
import { TableCard } from "@/components/ui/list-card";
import { PagedTable } from "@/components/ui/table";
import type { FleetView } from "@/lib/monitoring/spot/get-fleet";
import type { FleetEvent } from "@/lib/monitoring/spot/timeline";

const EVENT_TONES: Record<FleetEvent["kind"], Tone> = {
  interrupted: "bad",
  lost: "bad",
  fallback: "warn",
  replaced: "good",
  launched: "neutral",
  removed: "neutral",
};

function TimelineCard({ fleet: { events, sandbox } }: { fleet: FleetView }): ReactNode {
  const t = useTranslations("fleet");
  const columns = [t("time"), t("event"), t("nodes"), t("type"), t("zone")];
  const csv = (): Cell[][] => [
    columns,
    ...events.flatMap(({ at, kind, nodes, instanceType, zone }) =>
      nodes.map((node) => [at, t(`events.${kind}`), node, instanceType, zone]),
    ),
  ];
  return (
    <FigureCard title={t("timeline")} fileName="timeline" sandbox={sandbox} csv={csv}>
      <PagedTable label={t("timeline")} columns={columns} rows={events} empty={t("noEvents")}>
        {({ at, kind, nodes, instanceType, zone }, position) => (
          <tr key={position}>
            <td>
              <Moment time={at} />
            </td>
            <td>
              <Badge tone={EVENT_TONES[kind]}>{t(`events.${kind}`)}</Badge>
            </td>
            <td title={nodes.join(", ")}>
              {nodes.length > 1 ? t("count", { count: nodes.length }) : nodes[0]}
            </td>
            <td>{instanceType}</td>
            <td>{zone}</td>
          </tr>
        )}
      </PagedTable>
    </FigureCard>
  );
}

function ActivityCard({ fleet: { activity } }: { fleet: FleetView }): ReactNode {
  const t = useTranslations("fleet");
  return (
    <TableCard title={t("activity")} columns={[t("time"), t("event")]} rows={activity.toReversed()}>
      {({ at, text }, position) => (
        <tr key={position}>
          <td>
            <Moment time={at} />
          </td>
          <td className="w-full">{text}</td>
        </tr>
      )}
    </TableCard>
  );
}

/** How many nodes ran over the chosen days, and what happened to them. */
export function FleetHistory({ fleet }: { fleet: FleetView }): ReactNode {
  const t = useTranslations("fleet");
  const { sandbox, samples, events, gaps, activity } = fleet;
  if (events.length === 0 && samples.every(({ wanted, running }) => wanted + running === 0)) return null;
  const series: Series[] = [
    { label: t("billings.onDemand"), kind: "area", color: seriesColor(1) },
    { label: t("billings.spot"), kind: "area", color: seriesColor(0) },
    { label: t("wanted"), kind: "mark", color: "var(--ink)" },
  ];
  const rows = samples.map(({ at, running, spot, wanted }) => ({
    x: at,
    values: [running - spot, spot, wanted],
  }));
  return (
    <>
      <ChartCard title={t("capacity")} fileName="capacity" sandbox={sandbox} data={{ series, rows }}>
        {gaps.map((gap) => t(`gaps.${gap}`)).join(" ")}
      </ChartCard>
      <TimelineCard fleet={fleet} />
      {activity.length > 0 && <ActivityCard fleet={fleet} />}
    </>
  );
}
