import { addHours, subHours } from "date-fns";
import { eq } from "drizzle-orm";
import { delay, withTimeout } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { removeAccount } from "@/lib/entry/administration/remove-account";
import { removeMember } from "@/lib/entry/administration/remove-member";
import { lockAccount } from "@/lib/identity/accounts/access";
import { insertAccount } from "@/lib/identity/accounts/store";
import { inTransaction } from "@/lib/identity/core/context";
import { countUnread } from "@/lib/identity/notifications/inbox";
import { reviewRun } from "@/lib/provisioning/approvals/review-run";
import { createDeployment } from "@/lib/provisioning/deployments/create-deployment";
import { getDeployment } from "@/lib/provisioning/deployments/get-deployment";
import { savePolicy } from "@/lib/provisioning/guardrails/team-policy";
import { runExpiries } from "@/lib/provisioning/lifecycle/expiry";
import { getRun } from "@/lib/provisioning/runs/get-run";
import { lockRun } from "@/lib/provisioning/store/runs";
import { deployments } from "@/lib/provisioning/tables";
import { LACKS_SERVICES } from "./support/needs";
import { usePostgres } from "./support/services";
import { useSlipwayWithFakeEngine } from "./support/slipway";

// The embedded database has one connection, so on it no two transactions ever overlap.
describe.skipIf(LACKS_SERVICES)("two requests at once, on PostgreSQL", () => {
  const slipway = useSlipwayWithFakeEngine(usePostgres());

  const GROUP = "elastigroup-gcp";
  // A missing lock does not lose every race.
  const OFTEN = { repeats: 4 };
  const codesOf = async (...calls) =>
    (await Promise.allSettled(calls))
      .map(({ reason }) => (reason ? (reason.problem?.code ?? reason) : "done"))
      .sort();
  const setRow = (team, id, changes) =>
    team.ctx.db.update(deployments).set(changes).where(eq(deployments.id, id));

  test("one of two admins must stay", OFTEN, async () => {
    const first = await slipway.newTeam();
    const admins = [first, await first.join("admin")];
    expect(
      await codesOf(...admins.map(({ ctx }) => removeMember(ctx, { userId: ctx.actor.userId }))),
    ).toEqual(["done", "lastAdmin"]);
  });

  test("a plan is confirmed once", OFTEN, async () => {
    const team = await slipway.newTeam();
    const run = await team.plan(GROUP, "lab");
    expect(await codesOf(team.confirm(run), team.confirm(run))).toEqual(["done", "runNotPlanned"]);
  });

  test("an approved plan is either confirmed or rejected", OFTEN, async () => {
    const author = await slipway.newTeam();
    const approver = await author.join("admin");
    await savePolicy(author.ctx, { everyRun: true });
    const run = await author.plan(GROUP, "lab");
    const review = (kind) => reviewRun(approver.ctx, { runId: run.id, kind });
    await review("approve");
    expect(await codesOf(author.confirm(run), review("reject"))).toEqual(["done", "runNotPlanned"]);
  });

  test("an account is not removed from under a new deployment", async () => {
    const { ctx } = await slipway.newTeam();
    const accountId = await insertAccount(
      ctx,
      "Lab",
      { cloud: "spot", sandbox: false, credentials: {} },
      "act-1",
    );
    let removal;
    await inTransaction(ctx, async (holder) => {
      await lockAccount(holder, accountId);
      removal = codesOf(removeAccount(ctx, accountId));
      await createDeployment(
        holder,
        GROUP,
        { name: "lab", accountId, region: "us-central1" },
        await ctx.newStackKey(),
      );
      await Promise.race([removal, delay(500)]);
    });
    expect(await removal).toEqual(["accountInUse"]);
  });

  test("two workers warn the owner of an expiry once", OFTEN, async () => {
    const team = await (await slipway.newTeam()).join("operator");
    const { id } = await team.deploy(GROUP, "lab");
    await setRow(team, id, { expiresAt: addHours(new Date(), 23), expiryDueAt: subHours(new Date(), 1) });
    await Promise.all([runExpiries(team.ctx), runExpiries(team.ctx)]);
    expect(await countUnread(team.ctx)).toBe(1);
  });

  test("a page is read while a change holds the deployment", async () => {
    const team = await slipway.newTeam();
    const run = await team.plan(GROUP, "lab");
    const { ctx } = team;
    await inTransaction(ctx, async (holder) => {
      await lockRun(holder, run.id);
      const reads = Promise.all([getRun(ctx, { runId: run.id }), getDeployment(ctx, run.deployment.id)]);
      expect(await withTimeout(() => reads, 20_000)).toMatchObject([
        { status: "planned" },
        { status: "draft" },
      ]);
    });
  });
});
