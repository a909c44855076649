import { expect, test } from "vitest";
import { BLUEPRINT_IDS } from "@/lib/blueprints/registry";
import { LIVES } from "./support/lives";
import { useSlipway } from "./support/slipway";
import { liveWholeLife } from "./support/whole-life";

// The lives are in two files so that they run side by side.
const slipway = useSlipway();

test("every blueprint has a life to live", () => {
  expect(Object.keys(LIVES).sort()).toEqual(BLUEPRINT_IDS.toSorted());
});

test.each(BLUEPRINT_IDS.filter((id) => /^(ehpc|ack)/.test(id)))(
  "%s lives its whole life",
  (id) => liveWholeLife(slipway, id),
  400_000,
);
