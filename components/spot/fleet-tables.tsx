import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { FigureCard } from "@/components/charts/figure-card";
import { type Cell, numberCell } from "@/components/data/csv";
import { Badge, type Tone } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Ago, Moment, Money, Percent } from "@/components/ui/figures";
import { Unknown } from "@/components/ui/stat";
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

export function NodesCard({ fleet: { nodes, sandbox } }: { fleet: FleetView }): ReactNode {
  const t = useTranslations("fleet");
  const columns = [t("node"), t("billing"), t("type"), t("zone"), t("price"), t("cpu"), t("started")];
  const csv = (): Cell[][] => [
    [t("id"), ...columns, t("currency")],
    ...nodes.map((node) => [
      node.id,
      node.name,
      t(`billings.${node.billing}`),
      node.instanceType,
      node.zone,
      numberCell(node.hourly),
      node.cpuUse,
      node.startedAt,
      node.currency,
    ]),
  ];
  return (
    <FigureCard title={t("nodes")} fileName="nodes" sandbox={sandbox} csv={csv}>
      <PagedTable label={t("nodes")} columns={columns} rows={nodes} empty={t("noNodes")}>
        {({
          id,
          name,
          billing,
          fallback,
          ending,
          instanceType,
          zone,
          hourly,
          currency,
          cpuUse,
          startedAt,
        }) => (
          <tr key={id}>
            <td title={id}>{name}</td>
            <td className="space-x-1">
              <Badge tone={billing === "spot" ? "accent" : "neutral"}>{t(`billings.${billing}`)}</Badge>
              {fallback && <Badge tone="warn">{t("events.fallback")}</Badge>}
              {ending && <Badge tone="bad">{t("doomed")}</Badge>}
            </td>
            <td>{instanceType}</td>
            <td>{zone}</td>
            <td>
              {hourly && currency ? (
                <Money amount={hourly} currency={currency} per="hour" />
              ) : billing === "subscription" ? (
                t("prepaid")
              ) : (
                <Unknown />
              )}
            </td>
            <td>{cpuUse === null ? "–" : <Percent share={cpuUse / 100} />}</td>
            <td className="text-dim">
              <Ago time={startedAt} />
            </td>
          </tr>
        )}
      </PagedTable>
    </FigureCard>
  );
}

export function TimelineCard({ fleet: { events, sandbox } }: { fleet: FleetView }): ReactNode {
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

export function ActivityCard({ fleet: { activity } }: { fleet: FleetView }): ReactNode {
  const t = useTranslations("fleet");
  return (
    <Card flush title={t("activity")}>
      <PagedTable label={t("activity")} columns={[t("time"), t("event")]} rows={activity.toReversed()}>
        {({ at, text }, position) => (
          <tr key={position}>
            <td>
              <Moment time={at} />
            </td>
            <td className="w-full">{text}</td>
          </tr>
        )}
      </PagedTable>
    </Card>
  );
}
