import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { eq } from "drizzle-orm";
import { expect, test } from "vitest";
import { getRun } from "@/lib/provisioning/runs/get-run";
import { retryRun } from "@/lib/provisioning/runs/retry-run";
import { runs } from "@/lib/provisioning/tables";
import { actionsOf, useSlipway } from "./support/slipway";

const slipway = useSlipway();
const group = { availabilityZones: "us-central1-a" };

test("after a restart, a waiting plan still applies, and a run that lost its worker is marked as interrupted", async () => {
  const team = await slipway.newTeam();
  const [waiting, orphaned] = [
    await team.plan("elastigroup-gcp", "waiting", group),
    await team.plan("elastigroup-gcp", "orphaned", group),
  ];
  // What a server that was killed mid-run leaves in the database.
  await team.ctx.db
    .update(runs)
    .set({ status: "applying", enginePid: 2 ** 22 + 1 })
    .where(eq(runs.id, orphaned.id));
  // And what its CLI leaves on disk, if it was saving the state just then.
  writeFileSync(
    join(slipway.folder, "state/.pulumi/stacks/slipway", `${orphaned.deployment.id}.json.attrs`),
    "",
  );
  await slipway.services.stop();
  await slipway.start();

  expect((await team.succeed(waiting)).status).toBe("ready");
  expect(await getRun(team.ctx, { runId: orphaned.id })).toMatchObject({
    status: "interrupted",
    deployment: { status: "incomplete" },
  });
  await team.settled({ runId: (await team.deployment(orphaned.deployment.id)).lastRun.id });
  expect(actionsOf(await team.settled(await retryRun(team.ctx, orphaned.id)))).toEqual({
    elastigroup: "create",
  });
});
