import type * as z from "zod";
import { choice, group, integer, list, text, toggle, token } from "@/lib/spec/controls";
import { is, rare, type Traits, when } from "@/lib/spec/field";
import { asText } from "@/lib/spec/wire";

// Spot's Elastigroups have these fields in every cloud.

export function seconds(options: Traits = rare): z.ZodOptional<z.ZodNumber> {
  return integer({ min: 1, unit: "s", ...options }).optional();
}

export const groupBasics = {
  desiredCapacity: integer({ max: 10_000, initial: 2 }),
  minSize: integer({ max: 10_000, initial: 0 }),
  maxSize: integer({ max: 10_000, initial: 10 }),
  name: text({ ...rare, unique: true }).optional(),
  description: text(rare).optional(),
};

export const shareBy = choice(["percentage", "count"], { initial: "percentage", cards: true });
export const spotShare = when(is("shareBy", "percentage"), integer({ max: 100, unit: "%", initial: 100 }));
export const onDemandCount = when(is("shareBy", "count"), integer({ max: 10_000, initial: 1 }));
export const fallback = toggle({ initial: true });
export const performAt = choice(["always", "timeWindow", "never"], { initial: "always" });
export const keyValue = group({ key: token(), value: text({ max: 16_384 }) });

const DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const MOMENT = `(${DAYS.join("|")}):([01]\\d|2[0-3]):([0-5]\\d)`;
const WINDOW = new RegExp(`^${MOMENT}-${MOMENT}$`);
const MINUTES_PER_WEEK = 7 * 24 * 60;

/** A window may run over the end of the week. */
function minutesOf(window: string): number {
  const [start = 0, end = 0] = window.split("-").map((moment) => {
    const [day = "", hour, minute] = moment.split(":");
    return (DAYS.indexOf(day) * 24 + Number(hour)) * 60 + Number(minute);
  });
  return (end - start + MINUTES_PER_WEEK) % MINUTES_PER_WEEK;
}

export const timeWindows = list(
  token({
    placeholder: "Mon:01:00-Mon:03:00",
    tidy: (typed) =>
      typed
        .replace(/\s/g, "")
        .replace(/[a-z]+/gi, (day) => day.charAt(0).toUpperCase() + day.slice(1).toLowerCase()),
    rules: [
      [WINDOW, "timeWindow"],
      [(window) => minutesOf(window) >= 120, "timeWindowLength"],
    ],
  }),
);

/** Every scaling policy watches a metric with these fields. */
export const metric = {
  policyName: text(),
  metricName: token({ placeholder: "CPUUtilization" }),
  namespace: token(),
  dimensions: list(group({ name: token(), value: text().optional() }), rare).optional(),
};
export const operator = choice(["gt", "gte", "lt", "lte"], { initial: "gte" });

export const size = asText(integer({ max: 10_000 }));
export const percent = asText(integer({ min: 1, max: 100, unit: "%" }));
export const isEnabled = toggle({ initial: true, onIfUnset: true }).optional();
