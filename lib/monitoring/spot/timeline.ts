import { endOfMinute, isSameMinute, startOfMinute } from "date-fns";
import { groupBy, sortBy } from "es-toolkit";
import { hoursBetween } from "@/lib/platform/calendar";
import type { FleetNode } from "../tables";

export interface FleetEvent {
  at: string;
  kind: NonNullable<FleetNode["ending"]> | "launched" | "replaced" | "fallback";
  instanceType: string;
  zone: string;
  nodes: string[];
}

/** A launch more than this long after a loss is not taken for its replacement. */
const REPLACEMENT_WINDOW_HOURS = 24;

/** Lists events, newest first. Nodes of one market that did the same in the same minute make one event. */
export function timelineOf(nodes: FleetNode[]): FleetEvent[] {
  const moments = nodes.flatMap((node) => [
    { node, at: node.startedAt, ending: null },
    ...(node.goneAt ? [{ node, at: node.goneAt, ending: node.ending }] : []),
  ]);
  let losses: Date[] = [];
  // Alibaba Cloud cuts start times to the minute, so a node that outlives its minute is taken to start at the end of it.
  const orderOf = ({ node, at, ending }: (typeof moments)[number]): number =>
    ending || (node.goneAt && isSameMinute(node.goneAt, at))
      ? +at + Number(Boolean(ending))
      : +endOfMinute(at) + 2;
  const events = sortBy(moments, [orderOf]).map(({ node, at, ending }): FleetEvent => {
    losses = losses.filter((loss) => hoursBetween(loss, at) <= REPLACEMENT_WINDOW_HOURS);
    if (ending && ending !== "removed") losses.push(at);
    const isReplacement = !ending && losses.shift();
    const kind = ending ?? (node.fallback ? "fallback" : isReplacement ? "replaced" : "launched");
    return {
      at: startOfMinute(at).toISOString(),
      kind,
      instanceType: node.instanceType,
      zone: node.zone,
      nodes: [node.name],
    };
  });
  return Object.values(
    groupBy(events, ({ at, kind, instanceType, zone }) => [at, kind, instanceType, zone].join(" ")),
  )
    .map((alike) => alike.reduce((first, next) => ({ ...first, nodes: [...first.nodes, ...next.nodes] })))
    .toReversed();
}
