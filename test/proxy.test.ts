import { expect, test } from "vitest";
import { useProxy } from "./support/proxy";
import { useSlipway } from "./support/slipway";

const slipway = useSlipway();

test("with a proxy and no NO_PROXY, a Sandbox deployment stays on the machine", async () => {
  const proxy = await useProxy(["unused.test"]);
  proxy.refusal = 403;
  const team = await slipway.newTeam();
  expect((await team.succeed(await team.plan("shared-storage", "files"))).status).toBe("ready");
  expect([...proxy.tunnels, ...proxy.requests]).toEqual([]);
});
