import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { listAccounts } from "@/lib/identity/accounts/list-accounts";
import { addAccount } from "@/lib/identity/accounts/save-account";
import { keepToLoopback, trust } from "../support/proxy";
import { Team, useSlipway } from "../support/slipway";
import { Sts } from "../support/sts";
import { pluginFolder } from "./plugin-folder";
import { alibaba } from "./stand-in/alibaba";
import { startStandIn } from "./stand-in/server";

const folder = mkdtempSync(join(tmpdir(), "slipway-identity-"));
const standIn = await startStandIn(folder);
Object.assign(process.env, standIn.env);
keepToLoopback();
trust(readFileSync(standIn.env.NODE_EXTRA_CA_CERTS));
const env = { SLIPWAY_PLUGIN_SOURCE: pluginFolder(), SLIPWAY_LEASE_SECONDS: "600", SLIPWAY_DRIFT_HOURS: "0" };
const slipway = useSlipway(env);
afterAll(() => {
  standIn.close();
  rmSync(folder, { recursive: true });
  expect([...standIn.unanswered], "calls that the stand-in could not answer").toEqual([]);
});

class RoleTeam extends Team {
  async account() {
    return (await listAccounts(this.ctx)).find(({ sandbox }) => !sandbox);
  }
}

/** Puts STS in front of a new account of the stand-in. `calls` gets each other call, with the key that signed it. */
async function openAccount() {
  const { account, credentials } = standIn.openAccount("alibaba");
  const [sts, calls] = [new Sts(folder, account.key), []];
  onTestFinished(sts.standBefore(alibaba, (call) => calls.push(call)));
  const team = new RoleTeam(slipway, (await slipway.newTeam()).actor);
  return { account, credentials, sts, calls, team };
}

async function expectAtRestThenDestroy(team, id) {
  expect((await team.planEdit(id)).plan.steps.filter(({ action }) => action !== "same")).toEqual([]);
  expect(await team.drift(id)).toEqual([]);
  await team.succeed(await team.planDestroy(id));
}

test("the plugin deploys with OIDC and a role with an external id, and outlasts the keys that it began with", async () => {
  const { account, sts, calls, team } = await openAccount();
  await slipway.services.stop();
  Object.assign(env, sts.settings, { SLIPWAY_ALIBABA_ROLES: `${team.actor.teamId}=${sts.role}` });
  await slipway.start();
  await addAccount(team.ctx, { name: "Research", cloud: "alibaba", credentials: sts.credentials });
  const furniture = account.objects.size;
  const plan = await team.plan("shared-storage", "data");

  // After the first write, the OIDC token and every key so far stop working, as they would within the hour.
  sts.lifeSeconds = 30;
  let outlived;
  account.afterWrite = async () => {
    if (outlived) return;
    outlived = sts.keys.slice();
    sts.rotateToken();
    await vi.waitUntil(
      () => sts.keys.slice(outlived.length).filter(({ holder }) => holder === "role").length > 1,
      25_000,
    );
    for (const key of outlived) if (key.expiresAt < Date.now() + 60_000) key.expiresAt = 0;
  };
  const { id } = await team.succeed(plan);
  sts.lifeSeconds = undefined;
  const writes = calls.filter((call) => call.writes);
  expect([writes[0].key.expiresAt, outlived.includes(writes.at(-1).key)]).toEqual([0, false]);
  expect(await team.ctx.state.read(id)).not.toMatch(/STS\.|slipway-role-/);

  await expectAtRestThenDestroy(team, id);
  expect(account.objects.size).toBe(furniture);
  expect(new Set(calls.map(({ key }) => key?.holder))).toEqual(new Set(["role"]));
});

test("the plugin assumes a role with a stored key and an external id, for two hours", async () => {
  const { credentials, sts, calls, team } = await openAccount();
  await addAccount(team.ctx, {
    name: "Research",
    cloud: "alibaba",
    credentials: { ...credentials, roleArn: sts.role, externalId: sts.externalId },
  });
  sts.maxSeconds = 7200;
  await expectAtRestThenDestroy(team, (await team.deploy("shared-storage", "data")).id);
  expect(new Set(calls.filter(({ writes }) => writes).map(({ key }) => key.seconds))).toEqual(
    new Set([7200]),
  );
  expect(new Set(calls.map(({ key }) => key?.holder))).toEqual(new Set(["role"]));
  expect(sts.keys.filter(({ holder }) => holder === "server")).toEqual([]);
});
