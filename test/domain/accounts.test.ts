import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { mapValues, omit } from "es-toolkit";
import { afterAll, expect, test } from "vitest";
import { removeAccount } from "@/lib/entry/administration/remove-account";
import { teamAccount } from "@/lib/identity/accounts/access";
import { listOptions } from "@/lib/identity/accounts/catalog";
import { listAccounts } from "@/lib/identity/accounts/list-accounts";
import { addAccount, replaceAccountKey } from "@/lib/identity/accounts/save-account";
import { planDeployment } from "@/lib/provisioning/deployments/plan-deployment";
import { removeDeployment } from "@/lib/provisioning/deployments/remove-deployment";
import { startSandbox } from "@/lib/sandbox/sandbox";
import { problemOf, useSlipwayWithFakeEngine } from "../support/slipway";

// A second Sandbox stands where the real cloud's API would.
const folder = mkdtempSync(join(tmpdir(), "slipway-gateway-"));
const gateway = await startSandbox({ folder, signingKey: "gateway", pace: 0 });
const slipway = useSlipwayWithFakeEngine({
  SLIPWAY_ALIBABA_ENDPOINT: gateway.url,
  SLIPWAY_SPOT_ENDPOINT: gateway.url,
  SLIPWAY_VOLCENGINE_ENDPOINT: gateway.url,
});
afterAll(() => {
  gateway.close();
  rmSync(folder, { recursive: true });
});

const add = (team, name, credentials) => addAccount(team.ctx, { name, cloud: "alibaba", credentials });
const realAccounts = async (team) => (await listAccounts(team.ctx)).filter(({ sandbox }) => !sandbox);

test("a role is assumed before it is saved, and its catalog is read to the last page", async () => {
  const team = await slipway.newTeam();
  const key = gateway.issueCredentials("alibaba");
  const refused = await problemOf(add(team, "Role", { ...key, roleArn: "acs:ram::1:role/other" }));
  expect(refused).toMatchObject({ code: "credentialsRejected", params: { code: "NoPermission" } });
  expect(await realAccounts(team)).toEqual([]);

  await add(team, "Key", key);
  const roleArn = `acs:ram::${(await realAccounts(team))[0].cloudAccountId}:role/slipway`;
  const { accountId } = await add(team, "Role", { ...key, site: "international", roleArn });
  expect((await realAccounts(team))[1]).toMatchObject({
    defaultRegion: "ap-southeast-1",
    details: { roleArn },
  });
  // The Sandbox sends at most 100 a page.
  expect(
    await listOptions(team.ctx, { accountId, region: "ap-southeast-1", list: "allInstanceTypes" }),
  ).toHaveLength(127);
  expect((await problemOf(add(team, " role ", key))).issues).toEqual([{ path: "name", code: "nameTaken" }]);
});

test.each([
  ["spot", { token: "wrong" }, "UNAUTHORIZED"],
  ["spot", { accountId: "act-other" }, "UNAUTHORIZED"],
  ["volcengine", { accessKeySecret: "wrong" }, "SignatureDoesNotMatch"],
])(
  "a %s account with %j is refused, and with the right key saved without it",
  async (cloud, mistake, code) => {
    const team = await slipway.newTeam();
    const key = gateway.issueCredentials(cloud);
    const save = (credentials) => addAccount(team.ctx, { name: "Lab", cloud, credentials });
    expect(await problemOf(save({ ...key, ...mistake }))).toMatchObject({
      code: "credentialsRejected",
      params: { code },
    });
    await save(mapValues(key, (value) => ` ${value}\n`));
    expect(await realAccounts(team)).toMatchObject([{ cloud }]);
    expect(JSON.stringify(await realAccounts(team))).not.toContain(key.token ?? key.accessKeySecret);
  },
);

test.each([
  ["alibaba", "ehpc-cluster"],
  ["spot", "elastigroup-gcp"],
  ["volcengine", "volcengine-ecs"],
])(
  "a %s account is connected, given a new key, and removed once it has no deployment",
  async (cloud, blueprintId) => {
    const team = await slipway.newTeam();
    const key = gateway.issueCredentials(cloud);
    const { accountId } = await addAccount(team.ctx, { name: "Lab", cloud, credentials: key });
    const stored = () => teamAccount(team.ctx.db, team.actor.teamId, accountId);
    const replace = (credentials) => replaceAccountKey(team.ctx, { accountId, credentials });
    const before = await stored();

    // A Spot token is tried against the stored account id, so it is the cloud that refuses another's.
    const another = omit(gateway.issueCredentials(cloud), ["accountId"]);
    expect((await problemOf(replace(another))).code).toBe(
      cloud === "spot" ? "credentialsRejected" : "otherCloudAccount",
    );
    if (cloud === "alibaba") {
      expect((await problemOf(replace({ ...key, site: "international" }))).issues).toEqual([
        { path: "site", code: "fixedForAccount" },
      ]);
    }
    expect(await stored()).toEqual(before);
    await replace(key);
    expect((await stored()).sealedCredentials).not.toBe(before.sealedCredentials);
    expect((await stored()).details).toEqual(before.details);

    const request = {
      ...(await team.proposal(blueprintId, cloud === "spot" ? {} : { keyPairName: "lab-key" })),
      accountId,
      name: "lab",
    };
    const { deployment } = await team.settled(await planDeployment(team.ctx, request));
    expect((await problemOf(removeAccount(team.ctx, accountId))).code).toBe("accountInUse");
    await removeDeployment(team.ctx, deployment.id);
    await removeAccount(team.ctx, accountId);
    expect(await realAccounts(team)).toEqual([]);
  },
);

test("a region that could name another host is refused", async () => {
  const team = await slipway.newTeam();
  const request = { accountId: (await team.account()).id, region: "x.invalid/", list: "zones" };
  expect((await problemOf(listOptions(team.ctx, request))).issues).toMatchObject([{ path: "region" }]);
});
