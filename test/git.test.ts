import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { Server } from "./support/server";
import { ADMIN_TOKEN, Caller, UNATTENDED } from "./support/web";

const server = new Server(UNATTENDED);
const admin = new Caller(server, ADMIN_TOKEN);
const repository = join(server.folder, "repository");
const [fleet, workflow] = [...readFileSync("docs/git.md", "utf8").matchAll(/```yaml\n([^]*?)```/g)].map(
  ([, text]) => text,
);
const secrets = {};

function write(path, text, mode?) {
  mkdirSync(dirname(join(repository, path)), { recursive: true });
  writeFileSync(join(repository, path), text, { mode });
}

beforeAll(async () => {
  await server.start();
  write("bin/slipway", `#!/bin/sh\nexec "${process.execPath}" "${server.cli}" "$@"\n`, 0o755);
  write("bin/gh", '#!/bin/sh\ncat "$5"\n', 0o755);
  write("fleet/prod.yaml", fleet);

  // The admin who makes the tokens leaves before they are used.
  const leaver = await admin.invite("admin");
  const accountIds = [(await admin.account()).id];
  for (const scope of ["plan", "deploy"]) {
    const request = { name: `ci-${scope}`, days: 1, scopes: [scope], role: "operator", accountIds };
    secrets[`SLIPWAY_${scope.toUpperCase()}_TOKEN`] = (
      await leaver.call("createTeamToken", request)
    ).data.secret;
  }
  await admin.api("DELETE", `/members/${leaver.id}`);
});
afterAll(() => server.remove());

function shell(command, token = secrets.SLIPWAY_PLAN_TOKEN, input = "") {
  const env = {
    PATH: `${repository}/bin:${process.env.PATH}`,
    SLIPWAY_URL: server.url,
    SLIPWAY_TOKEN: token,
  };
  return new Promise((resolve) =>
    execFile("sh", ["-ec", command], { env, cwd: repository }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    )
      // A command that reads nothing may have ended already.
      .stdin.on("error", () => {})
      .end(input),
  );
}

/** Runs each command of one of the manual's jobs, with the token that the job is given. */
async function job(name) {
  const { env, steps } = parse(workflow).jobs[name];
  const outcomes = [];
  for (const { run } of steps.filter((step) => step.run))
    outcomes.push(await shell(run, secrets[/secrets\.(\w+)/.exec(env.SLIPWAY_TOKEN)[1]]));
  return { ...outcomes.at(-1), code: outcomes[0].code, stderr: outcomes[0].stderr };
}

const deployments = async () => (await admin.api("GET", "/deployments")).data;
const named = async (name) =>
  admin.api("GET", `/deployments/${(await deployments()).find((one) => one.name === name).id}`);

/** All that a plan could leave behind. */
async function everything() {
  const states = readdirSync(server.folder, { recursive: true }).filter((path) =>
    /stacks.*\.json$/.test(path),
  );
  return {
    deployments: await deployments(),
    audit: (await admin.api("GET", "/audit")).data,
    states: states.map((path) => readFileSync(join(server.folder, path), "utf8")),
  };
}

test("the manual's pipeline plans a new cluster and its pool, then applies them in order", async () => {
  await admin.api("PUT", "/budgets", { currency: "CNY", sandbox: true, amount: 90_000 });
  const before = await everything();
  const comment = await job("plan");
  expect(comment).toMatchObject({ code: 0, stderr: "" });
  expect(comment.stdout).toMatch(
    /\| prod \| 4 to create \|.*\n\| workers \| 1 to create \| 0 → [1-9][\d.]+ CNY/,
  );
  expect(comment.stdout).toMatch(/Budget of the team: [\d.]+ CNY of 90000.00 CNY is left/);
  expect(comment.stdout).toContain("The ids from prod are not known yet");
  expect(await everything()).toEqual(before);

  expect(await shell("slipway apply -f fleet --auto-approve")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("lacks the scope deploy"),
  });
  expect(await job("apply")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/prod: apply complete[^]*workers: apply complete/),
  });
  const [cluster, pool] = [await named("prod"), await named("workers")];
  expect(pool).toMatchObject({
    status: "ready",
    owner: "ci-deploy",
    spec: { clusterId: cluster.outputs.clusterId },
  });
  expect((await job("plan")).stdout).toMatch(/prod \| No changes[^]*workers \| No changes/);
});

test("a plan leaves an approved run and the state alone, and so does the apply of an unchanged file", async () => {
  await admin.api("PUT", "/policy", { everyRun: true });
  const { runId } = await admin.api("PATCH", `/deployments/${(await named("workers")).id}`, {
    spec: { desiredSize: 5 },
  });
  await admin.rested(runId);
  await (await admin.invite("admin")).api("POST", `/runs/${runId}/reviews`, { kind: "approve" });
  const before = await everything();
  expect(before.states.length).toBeGreaterThan(1);

  write("other.yaml", fleet.replace("desiredSize: 2", "desiredSize: 3\n  vswitchIds: [Prod]"));
  const plan = await shell("slipway plan -f other.yaml --detailed-exitcode");
  expect(plan).toMatchObject({ code: 2, stdout: expect.stringContaining('desiredSize: "2" -> "3"') });
  expect(plan.stdout).not.toContain("vswitchIds");
  expect(plan.stdout).toMatch(/needs a second person’s approval[^]*Run 2 waits for a confirmation/);
  expect(await everything()).toEqual(before);
  expect(await job("apply")).toMatchObject({ code: 0 });
  expect(await admin.rested(runId)).toMatchObject({ status: "planned", clearance: { approved: true } });
  await admin.api("PUT", "/policy", {});
});

test("a blocked plan fails the check and shows why, and users' text stays text in the comment", async () => {
  await admin.api("PUT", "/policy", { nodes: { effect: "block", most: 4 } });
  const labels = 'labels: [{ key: note, value: "a" }]\n  userData: "```\\n# @everyone"';
  write("fleet/prod.yaml", fleet.replace("desiredSize: 2", `desiredSize: 9\n  ${labels}`));
  write(
    "fleet/more/odd.yml",
    fleet.split("---")[0].replace("workers", "odd").replace("prod", "'<b>@all</b>'"),
  );
  const { code, stdout } = await job("plan");
  expect(code).toBe(1);
  expect(stdout).toMatch(/odd \| \*\*Failed\*\*[^]*workers \| \*\*Blocked:\*\* 1 to update/);
  expect(stdout).toMatch(/Guardrail \(block\)/);
  expect(stdout).toMatch(/^````diff$[^]*@everyone[^]*^````$/m);
  expect(stdout).not.toMatch(/@all|<b>/);
  await admin.api("PUT", "/policy", {});
});

test("faults in the files stop the command before anything is planned, and an absent file destroys nothing", async () => {
  rmSync(join(repository, "fleet"), { recursive: true });
  const storage = (name, spec = "{}") =>
    `blueprint: shared-storage\nname: ${name}\nregion: cn-hangzhou\nspec: ${spec}\n`;
  const refusal = async (files, options = "") => {
    rmSync(join(repository, "bad"), { recursive: true, force: true });
    files.forEach((text, index) => write(`bad/${index}.yaml`, text));
    return (await shell(`slipway apply -f bad --auto-approve ${options}`, secrets.SLIPWAY_DEPLOY_TOKEN))
      .stderr;
  };
  const on = (other) => `{ vpcSource: existing, vpcId: ${other} }`;
  expect(await refusal([storage("aa"), `${storage("bb")}---\nblueprint: nothing\nspec: {}`])).toMatch(
    /^bad\/1.yaml: [^]*Line 6: blueprint/,
  );
  expect(await refusal([storage("aa"), storage("AA")])).toContain("Several specs have the name aa");
  expect(await refusal([storage("aa", on("bb")), storage("bb", on("aa"))])).toContain("in a circle: aa, bb");
  expect(await refusal([storage("aa"), storage("bb")], "--set description=x")).toContain(
    "Say which deployment",
  );
  expect(await refusal([storage("aa", on("prod")).replace("hangzhou", "beijing")])).toContain(
    "another account or region",
  );
  expect(await refusal(["blueprint: volcengine-ecs\nname: aa\nregion: cn-beijing\nspec: {}\n"])).toContain(
    "the token is limited to others",
  );
  expect(await deployments()).toHaveLength(2);

  write(
    "a.yaml",
    storage(
      "aa",
      "{ vpcSource: existing, vpcId: prod, zoneId: cn-hangzhou-j, vswitchSource: existing, vswitchId: prod }",
    ),
  );
  write("b.yaml", `---\n${storage("bb")}---\n`);
  const both = await shell(
    "slipway apply -f a.yaml -f b.yaml --set bb:description=Datasets",
    secrets.SLIPWAY_DEPLOY_TOKEN,
    "yes\nyes\n",
  );
  expect(both).toMatchObject({ code: 0, stderr: expect.not.stringContaining("Nothing") });
  expect((await named("aa")).spec.vswitchId).toBe((await named("prod")).outputs.vswitchIds[0]);
  expect((await named("bb")).spec.description).toBe("Datasets");
  expect((await deployments()).map(({ status }) => status)).toEqual(Array(4).fill("ready"));
});

test("a team token's successor owns what it made, and a revoked one is refused", async () => {
  const owner = await admin.invite("admin");
  const make = (more) =>
    owner.call("createTeamToken", {
      name: "CI-deploy",
      days: 1,
      scopes: ["deploy"],
      role: "member",
      ...more,
    });
  expect((await make({})).problem.issues).toMatchObject([{ code: "otherTokenRole" }]);
  expect((await make({ name: "x", scopes: ["approve"] })).problem.issues).toMatchObject([
    { code: "pipelineScopes" },
  ]);
  await owner.call(
    "revokeTeamToken",
    (await owner.call("listTeamTokens")).data.find(({ name }) => name === "ci-deploy").id,
  );
  expect((await new Caller(server, secrets.SLIPWAY_DEPLOY_TOKEN).request("GET", "/deployments")).status).toBe(
    401,
  );
  const successor = new Caller(server, (await make({})).data.secret);
  expect((await successor.api("GET", "/deployments")).data.map(({ relation }) => relation)).toEqual(
    Array(4).fill("own"),
  );
  expect(JSON.stringify(await admin.api("GET", "/members"))).not.toContain("ci-");
});

test("a mistyped name is blamed, and not the fields that depend on it", async () => {
  const file =
    "blueprint: ack-node-pool\nname: typo\nregion: cn-hangzhou\nspec: { clusterId: prdo, keyName: lab-key, desiredSize: 1, instanceTypes: ecs.g7.xlarge }";
  const { code, stderr } = await shell("cat > typo.yaml; slipway plan -f typo.yaml", undefined, file);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/clusterId: .*prdo/)]);
});
