import type * as z from "zod";
import { choice, cron, decimal, group, integer, list, text, toggle, token } from "@/lib/spec/controls";
import { has, is, not, rare, sticky, when } from "@/lib/spec/field";
import { asText } from "@/lib/spec/wire";
import { isEnabled, metric, operator, percent, seconds, size } from "../shared/elastigroup-fields";

const ACTIONS = [
  "adjustment",
  "percentageAdjustment",
  "setMinTarget",
  "setMaxTarget",
  "updateCapacity",
] as const;
const TASKS = [
  "scale",
  "scaleUp",
  "scaleDown",
  "percentageScaleUp",
  "percentageScaleDown",
  "roll",
  "backup_ami",
  "statefulUpdateCapacity",
] as const;

const statistic = token({
  initial: "average",
  suggestions: ["average", "sum", "minimum", "maximum", "sampleCount"],
}).optional();
const unit = token({
  initial: "percent",
  suggestions: ["percent", "count", "seconds", "bytes", "count/second", "none"],
}).optional();

const policyFields = {
  ...metric,
  statistic,
  unit,
  source: choice(["cloudWatch", "spectrum"], rare).optional(),
  period: seconds(),
  evaluationPeriods: integer({ ...rare, min: 1 }).optional(),
  cooldown: seconds(),
};

type AmountName = "adjustment" | "minTargetCapacity" | "maxTargetCapacity" | "target" | "minimum" | "maximum";
type Amount = z.ZodOptional<z.ZodString>;

/** An amount may be an expression, such as `MAX(5,10)`, so it is text. */
function amountsFor(action: string): Record<AmountName, Amount> {
  const amount = (...actions: string[]): Amount => when(is(action, ...actions), token({ placeholder: "1" }));
  return {
    adjustment: amount("adjustment", "percentageAdjustment"),
    minTargetCapacity: amount("setMinTarget"),
    maxTargetCapacity: amount("setMaxTarget"),
    target: amount("updateCapacity"),
    minimum: amount("updateCapacity"),
    maximum: amount("updateCapacity"),
  };
}

const withoutSteps = not(has("stepAdjustments"));

const policies = list(
  group({
    ...policyFields,
    operator: operator.optional(),
    stepAdjustments: list(
      group({
        threshold: integer(),
        action: group({ type: choice(ACTIONS, { initial: "adjustment" }), ...amountsFor("type") }),
      }),
      rare,
    ).optional(),
    threshold: when(withoutSteps, decimal()),
    actionType: when(withoutSteps, choice(ACTIONS, { initial: "adjustment" })),
    ...amountsFor("actionType"),
    isEnabled,
  }),
  { distinct: "policyName" },
).optional();

const stateful = is("taskType", "statefulUpdateCapacity");

const scheduledTask = group({
  taskType: choice(TASKS, { initial: "scale" }),
  frequency: choice(["hourly", "daily", "weekly", "continuous"], rare).optional(),
  cronExpression: when(not(has("frequency")), cron()),
  scaleTargetCapacity: when(is("taskType", "scale"), size.optional()),
  scaleMinCapacity: when(is("taskType", "scale"), size.optional()),
  scaleMaxCapacity: when(is("taskType", "scale"), size.optional()),
  targetCapacity: when(stateful, size.optional()),
  minCapacity: when(stateful, size.optional()),
  maxCapacity: when(stateful, size.optional()),
  adjustment: when(is("taskType", "scaleUp", "scaleDown"), size),
  adjustmentPercentage: when(is("taskType", "percentageScaleUp", "percentageScaleDown"), percent),
  batchSizePercentage: when(is("taskType", "roll"), percent),
  gracePeriod: when(is("taskType", "roll"), asText(integer({ unit: "s" })).optional()),
  startTime: token({ ...rare, placeholder: "2027-01-04T02:00:00Z" }).optional(),
  isEnabled,
});

export const scaling = {
  scalingTargetPolicies: list(
    group({
      ...policyFields,
      target: decimal(),
      predictiveMode: choice(["FORECAST_AND_SCALE", "FORECAST_ONLY"], rare).optional(),
      maxCapacityPerScale: asText(integer({ ...rare, min: 1 })).optional(),
    }),
    { distinct: "policyName" },
  ).optional(),
  scalingUpPolicies: policies,
  scalingDownPolicies: policies,
  scheduledTasks: list(scheduledTask).optional(),
  scalingStrategies: list(
    group({
      terminationPolicy: choice(["default", "newestInstance"]).optional(),
      terminateAtEndOfBillingHour: toggle().optional(),
    }),
    { ...rare, max: 1 },
  ).optional(),
  multipleMetrics: group(
    {
      metrics: list(
        group({
          name: token(),
          metricName: metric.metricName,
          namespace: metric.namespace,
          statistic,
          unit,
          extendedStatistic: token({ ...rare, placeholder: "p90" }).optional(),
          dimensions: metric.dimensions,
        }),
      ),
      expressions: sticky(list(group({ name: token(), expression: text() })).optional()),
    },
    rare,
  ).optional(),
};
