import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { sdks } from "@/lib/clouds/alibaba/sdks";
import { CLOUD_PROFILES, providerOf } from "@/lib/clouds/registry";
import { accessTo, teamAccount } from "@/lib/identity/accounts/access";
import { listOptions } from "@/lib/identity/accounts/catalog";
import { listAccounts } from "@/lib/identity/accounts/list-accounts";
import { checkReadiness } from "@/lib/identity/accounts/readiness";
import { addAccount, replaceAccountKey } from "@/lib/identity/accounts/save-account";
import { renameTeam } from "@/lib/identity/teams/teams";
import { collectAccount } from "@/lib/monitoring/collection/collect-account";
import { collections } from "@/lib/monitoring/tables";
import { readSettings } from "@/lib/platform/settings";
import { assess } from "@/lib/provisioning/deployments/assess";
import { planDeployment } from "@/lib/provisioning/deployments/plan-deployment";
import { getDrift, requestDriftCheck } from "@/lib/provisioning/drift/drift";
import { retryRun } from "@/lib/provisioning/runs/retry-run";
import { filesHolding } from "./support/planted";
import { useProxy } from "./support/proxy";
import { fakeEngine } from "./support/fake-engine";
import { problemOf, useSlipway } from "./support/slipway";
import { Sts } from "./support/sts";

const folder = mkdtempSync(join(tmpdir(), "slipway-sts-"));
afterAll(() => rmSync(folder, { recursive: true }));
const env = {};
const slipway = useSlipway(env, fakeEngine());

async function restartWith(settings) {
  await slipway.services.stop();
  for (const name of Object.keys(env)) env[name] = undefined;
  Object.assign(env, settings);
  await slipway.start();
}

/** A team that is allowed the role. `signers` gets whose key signed each call that was not for a key. */
async function allowedTeam(settings = {}) {
  const [sts, signers, team] = [new Sts(folder), [], await slipway.newTeam()];
  const proxy = await useProxy(["*.aliyuncs.com", "*.cn-hangzhou.aliyuncs.com"], (request) => {
    try {
      const issued = sts.answer(request);
      if (!issued) signers.push(sts.keyOf(request)?.holder);
      return [200, issued ?? { AccountId: "1000000000000001" }];
    } catch ({ status, code, message }) {
      return [status, { Code: code, Message: message }];
    }
  });
  await restartWith({
    ...sts.settings,
    SLIPWAY_ALIBABA_ROLES: `${team.actor.teamId}=${sts.role}`,
    ...settings,
  });
  return { sts, signers, team, proxy };
}

const add = (team, credentials, name = "Research") =>
  addAccount(team.ctx, { name, cloud: "alibaba", credentials });
const accessOf = async ({ ctx, actor }, id) =>
  accessTo(ctx.vault, await teamAccount(ctx.db, actor.teamId, id));

/** Does what the provider does with a profile of the mode External. */
function keyInProfile(engineEnv) {
  const { profiles } = JSON.parse(readFileSync(engineEnv.ALIBABA_CLOUD_CREDENTIALS_FILE, "utf8"));
  const profile = profiles.find(({ name }) => name === engineEnv.ALIBABA_CLOUD_PROFILE);
  const [command, ...rest] = profile.process_command.split(" ");
  return JSON.parse(execFileSync(command, rest, { env: engineEnv, encoding: "utf8" }));
}

test("an account without a key acts as its role, for the one team that is allowed it", async () => {
  const { sts, signers, team, proxy } = await allowedTeam();
  expect(await problemOf(add(team, { ...sts.credentials, externalId: "another" }))).toMatchObject({
    code: "credentialsRejected",
    params: { code: "NoPermission" },
  });
  const { accountId } = await add(team, sts.credentials);
  await listOptions(team.ctx, { accountId, region: "cn-hangzhou", list: "regions" });
  expect((await listAccounts(team.ctx)).at(-1)).toMatchObject({ details: sts.credentials });
  expect(new Set(signers)).toEqual(new Set(["role"]));
  expect(sts.keys.at(-1).session).toBe(`slipway-${team.actor.teamId}`);

  const other = await slipway.newTeam();
  await renameTeam(other.ctx, { name: team.actor.teamId });
  const before = proxy.requests.length;
  expect(await problemOf(add(other, sts.credentials))).toEqual({
    code: "roleNotAllowed",
    params: { teamId: other.actor.teamId, role: sts.role },
  });
  const asOther = { ...(await accessOf(team, accountId)), teamId: other.actor.teamId };
  const cached = other.ctx.clouds.catalog(asOther, "cn-hangzhou").list({ list: "regions" });
  expect((await problemOf(cached)).code).toBe("roleNotAllowed");
  expect((await problemOf(add(team, { ...sts.credentials, roleArn: `${sts.role}2` }))).code).toBe(
    "roleNotAllowed",
  );
  expect(proxy.requests).toHaveLength(before);

  const key = { accessKeyId: "key", accessKeySecret: "secret" };
  for (const [attempt, path, code] of [
    [() => add(team, { identity: "server" }), "roleArn", "required"],
    [() => add(team, { ...sts.credentials, accessKeyId: "key" }), "accessKeyId", "unknownField"],
    [() => add(team, { roleArn: sts.role, accessKeySecret: "secret" }), "accessKeyId", "required"],
    [() => add(team, { ...key, externalId: "no-role" }), "externalId", "needsRole"],
    [
      () => replaceAccountKey(team.ctx, { accountId, credentials: { externalId: "new" } }),
      "externalId",
      "fixedForAccount",
    ],
  ])
    expect((await problemOf(attempt())).issues).toEqual([{ path, code }]);
});

test("on an ECS instance, the instance role's key asks for the role and signs nothing else", async () => {
  // The library's metadata address is fixed, so its answer is given here and no call is made.
  const instanceRole = vi
    .spyOn(sdks.credentials.ECSRAMRoleCredentialsProvider.prototype, "getCredentials")
    .mockRejectedValueOnce(new Error("The instance has no role."))
    .mockResolvedValue({ accessKeyId: "STS.instance", accessKeySecret: "secret", securityToken: "token" });
  onTestFinished(() => instanceRole.mockRestore());
  const { sts, team, proxy } = await allowedTeam({ SLIPWAY_ALIBABA_IDENTITY: "ecs" });
  expect((await problemOf(add(team, sts.credentials))).params.code).toBe("ServerIdentityUnavailable");
  await add(team, sts.credentials);
  const asInstance = proxy.requests.filter(({ headers }) => headers.authorization.includes("STS.instance"));
  expect(asInstance.map(({ headers }) => headers["x-acs-action"])).toEqual(["AssumeRole"]);
});

test("an account with a key sends its external id, and never uses the server's identity", async () => {
  const { sts, team } = await allowedTeam();
  const credentials = {
    ...sts.credentials,
    identity: "accessKey",
    accessKeyId: "key",
    accessKeySecret: "secret",
  };
  const { accountId } = await add(team, credentials);
  sts.maxSeconds = 7200;
  const { env: engineEnv } = await team.ctx.clouds.engineAccess(await accessOf(team, accountId));
  expect(sts.keys.map(({ holder }) => holder)).not.toContain("server");
  expect(engineEnv).toEqual({
    ALICLOUD_ASSUME_ROLE_SESSION_EXPIRATION: "7200",
    ALIBABA_CLOUD_ACCESS_KEY_ID: "key",
    ALIBABA_CLOUD_ACCESS_KEY_SECRET: "secret",
    ALIBABA_CLOUD_ECS_METADATA_DISABLED: "true",
  });
});

test("a run gets the role's key for as long as the role allows, kept fresh until it ends", async () => {
  const { sts, team } = await allowedTeam();
  const access = await accessOf(team, (await add(team, sts.credentials)).accountId);
  for (const [maxSeconds, seconds] of [
    [43_200, 7200],
    [3600, 3600],
  ]) {
    sts.maxSeconds = maxSeconds;
    await (await team.ctx.clouds.engineAccess(access)).close();
    expect(sts.keys.at(-1)).toMatchObject({ holder: "role", seconds });
  }

  sts.lifeSeconds = 12;
  const log = vi.fn();
  const run = await team.ctx.clouds.engineAccess(access, log);
  const current = () => keyInProfile(run.env).access_key_id;
  expect(log).toHaveBeenCalledWith(expect.stringContaining("only one hour"));
  const first = current();
  expect(sts.keys.find(({ AccessKeyId }) => AccessKeyId === first).holder).toBe("role");
  sts.maxSeconds = 0;
  await expect.poll(() => log.mock.calls.join(), { timeout: 60_000 }).toContain("could not be renewed");
  const kept = current();
  sts.rotateToken();
  sts.maxSeconds = 3600;
  await expect.poll(current, { timeout: 60_000 }).not.toBe(kept);
  expect(
    filesHolding(dirname(run.env.SLIPWAY_ROLE_KEY_FILE), keyInProfile(run.env).access_key_secret),
  ).toEqual([]);
  await run.close();
  expect(existsSync(run.env.SLIPWAY_ROLE_KEY_FILE)).toBe(false);
});

test("a role that is withdrawn stops calls, runs, drift checks and collections", async () => {
  const { sts, team, proxy } = await allowedTeam();
  const { accountId } = await add(team, sts.credentials);
  const proposal = { ...(await team.proposal("shared-storage")), accountId };
  // The stand-in lists nothing, so the plan is made while the wizard's checks cannot be.
  proxy.refusal = 403;
  const planned = await team.settled(await planDeployment(team.ctx, { ...proposal, name: "data" }));
  expect(planned.failure).toMatchObject({
    reason: "roleNotAssumed",
    message: expect.stringContaining("proxy refused"),
  });
  proxy.refusal = undefined;
  const { id } = await team.succeed(await team.settled(await retryRun(team.ctx, planned.id)));

  await restartWith(sts.settings);
  const before = proxy.requests.length;
  const refusal = { reason: "roleNotAllowed", message: `${team.actor.teamId}=${sts.role}` };
  expect((await problemOf(checkReadiness(team.ctx, { accountId }))).code).toBe("roleNotAllowed");
  expect((await assess(team.ctx, proposal)).unchecked.code).toBe("roleNotAllowed");
  expect((await team.planDestroy(id)).failure).toEqual(refusal);
  await requestDriftCheck(team.ctx, id);
  await expect.poll(async () => (await getDrift(team.ctx, id)).failure, { timeout: 60_000 }).toEqual(refusal);
  await collectAccount(team.ctx, accountId, { bills: true });
  const problems = (await team.ctx.db.select().from(collections)).filter(
    (row) => row.accountId === accountId,
  );
  expect(problems.map(({ problem }) => problem?.code)).toContain("roleNotAllowed");
  expect(proxy.requests).toHaveLength(before);
});

test("the provider's settings hold a role only with a stored key, and stay as the states have them", () => {
  const roleArn = "acs:ram::1:role/lab";
  const roleIn = (details) => JSON.stringify(providerOf("alibaba", details, "cn-hangzhou").inputs.assumeRole);
  expect(roleIn({ roleArn })).toBe(`{"roleArn":"${roleArn}","sessionName":"slipway"}`);
  expect(roleIn({ roleArn, externalId: "x7" })).toContain('"externalId":"x7"');
  expect(roleIn({ identity: "server", roleArn })).toBeUndefined();
  expect(CLOUD_PROFILES.alibaba.credentialAdvice({ identity: "server", roleArn })).toContain(roleArn);
});

test.each([
  [{ SLIPWAY_ALIBABA_ROLES: "Research=acs:ram::1:role/lab" }, "TEAM_ID=ROLE_ARN"],
  [{ SLIPWAY_ALIBABA_ROLES: `${crypto.randomUUID()}=acs:ram::1:role/*` }, "TEAM_ID=ROLE_ARN"],
  [{ SLIPWAY_ALIBABA_IDENTITY: "oidc" }, "needs ALIBABA_CLOUD_ROLE_ARN"],
  [
    {
      ...new Sts(folder).settings,
      ALIBABA_CLOUD_ROLE_ARN: "acs:ram::1:role/Own",
      SLIPWAY_ALIBABA_ROLES: `${crypto.randomUUID()}=acs:ram::1:role/own`,
    },
    "the server's own role",
  ],
])("the server does not start with keyless settings that it cannot keep to (%#)", (settings, cause) => {
  expect(() => readSettings(settings)).toThrow(cause);
});
