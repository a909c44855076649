import { millisecondsInDay } from "date-fns/constants";
import { groupBy } from "es-toolkit";
import { useLocale } from "next-intl";
import type { ReactNode } from "react";
import {
  Area,
  Bar,
  CartesianGrid,
  ComposedChart,
  Line,
  ReferenceLine,
  ResponsiveContainer,
  Tooltip,
  XAxis,
  YAxis,
} from "recharts";
import type { ChartData } from "./series";

const AXIS = { stroke: "var(--edge)", tick: { fill: "var(--dim)", fontSize: 11 }, tickLine: false };

export function Plot({
  title,
  data: { series, rows, daily, currency, marks = [] },
}: {
  title: string;
  data: ChartData;
}): ReactNode {
  const locale = useLocale();
  const points = rows.map(({ x, values }) => ({
    x: Date.parse(x),
    values: values.map((value) => (value === null ? null : Number(value))),
  }));
  const isShort = !daily && (points.at(-1)?.x ?? 0) - (points[0]?.x ?? 0) < 3 * millisecondsInDay;
  const timeZone = daily ? "UTC" : undefined;
  const tick = new Intl.DateTimeFormat(
    locale,
    isShort ? { timeStyle: "short" } : { month: "short", day: "numeric", timeZone },
  );
  const full = new Intl.DateTimeFormat(locale, {
    dateStyle: "medium",
    timeStyle: daily ? undefined : "short",
    timeZone,
  });
  const number = new Intl.NumberFormat(
    locale,
    currency
      ? { style: "currency", currency, minimumFractionDigits: 0, maximumFractionDigits: daily ? 2 : 3 }
      : {},
  );

  return (
    <ResponsiveContainer height={260}>
      <ComposedChart data={points} title={title} stackOffset="sign" margin={{ top: 8, right: 8 }}>
        <CartesianGrid vertical={false} stroke="var(--line)" />
        <XAxis
          dataKey="x"
          {...(!daily && { type: "number", domain: ["dataMin", "dataMax"], tickCount: 7 })}
          tickFormatter={(x) => tick.format(x)}
          minTickGap={32}
          {...AXIS}
        />
        <YAxis
          width="auto"
          allowDecimals={Boolean(currency)}
          axisLine={false}
          tickFormatter={(value) => number.format(value)}
          {...AXIS}
        />
        <Tooltip
          isAnimationActive={false}
          cursor={{ stroke: "var(--edge)" }}
          contentStyle={{
            background: "var(--surface)",
            borderColor: "var(--line)",
            borderRadius: 8,
            fontSize: 12,
          }}
          itemStyle={{ color: "var(--ink)", padding: 0 }}
          labelFormatter={(x) => full.format(Number(x))}
          formatter={(value) => number.format(Number(value))}
        />
        {Object.entries(groupBy(marks, ({ x }) => x)).map(([x, own]) => (
          <ReferenceLine
            key={x}
            x={Date.parse(x)}
            stroke="var(--dim)"
            strokeDasharray="2 2"
            label={{
              value: `${own[0]?.label}${own.length > 1 ? ` +${own.length - 1}` : ""}`,
              position: "insideTopRight",
              fill: "var(--dim)",
              fontSize: 11,
            }}
          />
        ))}
        {series.map(({ label, kind, color }, index) => {
          const shared = { name: label, dataKey: `values.${index}`, isAnimationActive: false };
          if (kind === "bar")
            return <Bar key={index} {...shared} stackId="all" fill={color} maxBarSize={40} />;
          if (kind === "area")
            return (
              <Area
                key={index}
                {...shared}
                stackId="all"
                type="stepAfter"
                stroke="none"
                fill={color}
                fillOpacity={0.75}
              />
            );
          return (
            <Line
              key={index}
              {...shared}
              type={daily ? "step" : "stepAfter"}
              stroke={color}
              strokeWidth={1.5}
              strokeDasharray={kind === "mark" ? "5 3" : undefined}
              dot={false}
            />
          );
        })}
      </ComposedChart>
    </ResponsiveContainer>
  );
}
