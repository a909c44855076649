import { test } from "vitest";
import { BLUEPRINT_IDS } from "@/lib/blueprints/registry";
import { useSlipway } from "./support/slipway";
import { liveWholeLife } from "./support/whole-life";

const slipway = useSlipway();

test.each(BLUEPRINT_IDS.filter((id) => !/^(ehpc|ack)/.test(id)))(
  "%s lives its whole life",
  (id) => liveWholeLife(slipway, id),
  400_000,
);
