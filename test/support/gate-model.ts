import { addHours, addMinutes } from "date-fns";
import { eq } from "drizzle-orm";
import { cloneDeep, compact, difference, isEqual, range, sortBy } from "es-toolkit";
import fc from "fast-check";
import { expect, onTestFailed } from "vitest";
import * as api from "@/lib/entry/api/operations";
import { auditEntries } from "@/lib/identity/tables";
import { dayOf, shiftDay } from "@/lib/platform/calendar";
import { ifRefused } from "@/lib/platform/errors";
import { runScaleBacks } from "@/lib/provisioning/lifecycle/scale-back";
import { EHPC_V2_ACTIONS } from "@/lib/sandbox/alibaba/ehpc-v2-actions";
import { newCluster, queueOf, replaceCall, SANDBOX_CNY, untilIdle } from "./cluster";

const [SEE, USE, EDIT, OWN] = range(4);
const [SMALL, LARGE] = ["ecs.c7.xlarge", "ecs.c7.4xlarge"];
/** A queue of more small nodes than this, or their like in large ones, needs an approval. */
const FREE_WEIGHT = 4;
const WRITES = ["CreateJob", "StopJobs", "CreateNodes", "DeleteNodes"];
const RULE_CODES = ["forbidden", "guardrail", "needsApproval", "protected"];

const weightOf = ({ type, most }) => most * (type === LARGE ? 4 : 1);

/** The design's table of who may do what, for the cluster's three users and its owner. */
function relationOf({ roles, editors }, name) {
  if (roles[name] === "viewer") return SEE;
  if (name === "owner" || roles[name] !== "member") return OWN;
  return editors.includes(name) ? EDIT : USE;
}

/**
 * Four people ask things of one cluster, up to four at the same moment, while an admin changes roles, shares, rules and
 * budgets. The model says from its own copy of the rules what may go ahead. That is held against each answer, each write
 * that reaches the Sandbox, and the audit trail. Returns how often each thing happened.
 */
export async function runGateModel(slipway, { seed, steps, wanted }) {
  const numbers = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: steps * 150 }).values();
  const oneOf = (choices) => choices[numbers.next().value % choices.length];
  const tally = {};
  const count = (name) => (tally[name] = (tally[name] ?? 0) + 1);

  const cluster = await newCluster(slipway, { values: queueOf(0, FREE_WEIGHT, SMALL) });
  const { admin, deploymentId, act } = cluster;
  const USERS = ["first", "second", "third"];
  const people = {};
  for (const name of [...USERS, "owner"]) people[name] = await cluster.student(name);
  const idOf = (name) => people[name].actor.userId;
  await act(admin, "transferDeployment", { ownerId: idOf("owner") });
  const { price } = await admin.deployment(deploymentId);
  const abovePrice = [{ currency: "CNY", monthly: Math.ceil(price.fullScale[0].monthly) + 50 }];
  await api.savePolicy(admin.ctx, { abovePrice });

  const rules = {
    roles: { first: "member", second: "member", third: "member", owner: "member" },
    editors: [],
    policy: {},
    protected: false,
    /** `team`, or a user's name. */
    broke: undefined,
  };
  let minutes = 30;
  let world;
  let writes = [];
  /** The dearest queue that an approver has been shown since the queue was last cheap. */
  let approvedWeight = 0;
  for (const name of WRITES)
    replaceCall(EHPC_V2_ACTIONS, name, (original) => {
      const answer = original();
      writes.push(name);
      return answer;
    });

  async function look() {
    await untilIdle(slipway);
    const jobs = Object.values(await cluster.at((minutes += 4))).filter(({ endedAt }) => !endedAt);
    const { properties } = (await admin.cloudResources()).find(({ type }) => type.endsWith(":Queue"));
    return {
      jobs: sortBy(jobs, ["name"]),
      nodes: await admin.nodes(deploymentId),
      requests: (await api.getWorkload(admin.ctx, deploymentId)).requests,
      queue: { type: properties.computeNodes[0].instanceType, most: properties.maxCount },
      audited: await admin.ctx.db
        .select()
        .from(auditEntries)
        .where(eq(auditEntries.teamId, admin.actor.teamId)),
    };
  }

  const mayAdd = (rules, name) => relationOf(rules, name) >= EDIT && rules.broke !== "team";
  const mayRemove = (rules, name, endJobs) =>
    relationOf(rules, name) >= (endJobs ? OWN : EDIT) && !rules.protected;
  const freeToRemove = ({ policy }) => !policy.everyRun && !policy.destructive;

  /** Each gives what is sent, whether given rules let it go ahead, and what it then writes and has audited. */
  const REQUESTS = {
    submit: (name, serial) => ({
      send: () => act(people[name], "submitJob", { name: `job-${serial}`, script: "sleep 900" }),
      clearedBy: (rules) => relationOf(rules, name) >= USE && !["team", name].includes(rules.broke),
      effect: ["CreateJob", "job.submit"],
    }),
    cancel(name) {
      const job = world.jobs[0] && oneOf(world.jobs);
      return (
        job && {
          send: () => act(people[name], "cancelJob", { jobId: job.id }),
          clearedBy: (rules) => relationOf(rules, name) >= (job.user === name ? USE : OWN),
          effect: ["StopJobs", "job.cancel"],
        }
      );
    },
    read(name) {
      const job = world.jobs[0] && oneOf(world.jobs);
      return (
        job && {
          send: () => act(people[name], "getJobOutput", { jobId: job.id }),
          clearedBy: (rules) => relationOf(rules, name) >= (job.user === name ? USE : OWN),
        }
      );
    },
    add(name) {
      const input = { count: oneOf([1, 2, 2]), requestApproval: oneOf([true, false]) };
      return {
        send: () => act(people[name], "addNodes", input),
        clearedBy: (rules) => mayAdd(rules, name) && !rules.policy.everyRun,
        effect: ["CreateNodes", "node.add"],
      };
    },
    remove(name) {
      const node = world.nodes[0] && oneOf(world.nodes);
      const input = {
        nodeId: node?.id,
        endJobs: oneOf([true, false]),
        requestApproval: oneOf([true, false]),
      };
      return (
        node && {
          send: () => act(people[name], "removeNode", input),
          clearedBy: (rules) =>
            mayRemove(rules, name, input.endJobs) &&
            freeToRemove(rules) &&
            (input.endJobs || node.jobs.length === 0),
          effect: ["DeleteNodes", "node.remove"],
        }
      );
    },
    approve(name) {
      const { id: requestId, request, authorId } = world.requests[0] ? oneOf(world.requests) : {};
      const author = Object.keys(people).find((one) => idOf(one) === authorId);
      const approver = oneOf([name, "admin", "admin"]);
      return (
        request && {
          send: () => act(people[approver] ?? admin, "reviewAction", { requestId, decision: "approve" }),
          clearedBy: (rules) =>
            approver === "admin" &&
            (request.kind === "add" ? mayAdd(rules, author) : mayRemove(rules, author, request.endJobs)),
          // The rules may have found another reason since it was asked for.
          mayAlsoRefuse: true,
          effect: request.kind === "add" ? ["CreateNodes", "node.add"] : ["DeleteNodes", "node.remove"],
        }
      );
    },
  };

  const RULE_CHANGES = {
    async role() {
      const [name, role] = [oneOf(USERS), oneOf(["member", "member", "member", "operator", "viewer"])];
      await api.changeRole(admin.ctx, { userId: idOf(name), role });
      rules.roles[name] = people[name].actor.role = role;
    },
    async share() {
      const editors = USERS.filter((name) => oneOf([true, false]) && rules.roles[name] !== "viewer");
      await act(people.owner, "shareDeployment", {
        userIds: editors.map(idOf),
        editorIds: editors.map(idOf),
      });
      rules.editors = editors;
    },
    async policy() {
      rules.policy = oneOf([{}, {}, { everyRun: true }, { destructive: true }]);
      await api.savePolicy(admin.ctx, { ...rules.policy, abovePrice });
    },
    async protect() {
      rules.protected = oneOf([true, false, false]);
      await act(admin, "setProtection", { protect: rules.protected });
    },
    async budget() {
      for (const { id } of await api.listBudgets(admin.ctx, null)) await api.removeBudget(admin.ctx, id);
      rules.broke = rules.broke ? undefined : oneOf(["team", "team", ...USERS]);
      if (!rules.broke) return;
      const today = dayOf(new Date());
      await api.saveBudget(admin.ctx, {
        ...{ ...SANDBOX_CNY, amount: 0.01, blocks: true },
        ...{ firstDay: shiftDay(today, -2), lastDay: shiftDay(today, 2) },
        userId: rules.broke === "team" ? undefined : idOf(rules.broke),
      });
    },
  };

  async function burst(step) {
    const kinds = ["submit", "submit", "cancel", "read", "add", "remove", "remove", "approve", "approve"];
    // Where there is room, several often ask for it at once.
    const same = world.queue.most - world.nodes.length >= 2 ? oneOf([undefined, "add"]) : undefined;
    const requests = compact(
      range(same ? 4 : oneOf([1, 2, 3, 4])).map((index) => {
        const [kind, name] = [same ?? oneOf(kinds), same ? "owner" : oneOf([...USERS, "owner", "owner"])];
        const request = REQUESTS[kind](name, `${step}-${index}`);
        return request && { ...request, kind, label: `${kind} by ${name}` };
      }),
    );
    const change = oneOf([undefined, undefined, ...Object.keys(RULE_CHANGES)]);
    const before = cloneDeep(rules);
    const [outcomes] = await Promise.all([
      Promise.all(
        requests.map(({ send }) =>
          send().then(
            (answer) => (answer?.requestId ? "requested" : "done"),
            ifRefused(({ code }) => code),
          ),
        ),
      ),
      change && RULE_CHANGES[change](),
    ]);
    trace.push(
      `${requests.map(({ label }, index) => `${label}: ${outcomes[index]}`).join(", ")} | ${change}`,
    );

    // A request that meets a change of the rules can be judged by either.
    for (const [index, { kind, label, clearedBy, mayAlsoRefuse }] of requests.entries()) {
      const [outcome, verdicts] = [outcomes[index], [before, rules].map(clearedBy)];
      count(`${kind} ${outcome}`);
      if (outcome === "done")
        expect(verdicts, `nothing runs that no rule cleared (${label})`).toContain(true);
      else if (RULE_CODES.includes(outcome) && !mayAlsoRefuse)
        expect(verdicts, `the gate is not in the way of daily work (${label})`).toContain(false);
    }
    const effects = requests.flatMap(({ effect }, index) =>
      effect && outcomes[index] === "done" ? [effect] : [],
    );
    return { effects, broke: before.broke ?? rules.broke };
  }

  /** An edit of the queue, for good or for an hour. Only now and then does anyone approve it. */
  async function scale() {
    const name = oneOf(["owner", "owner", "owner", ...USERS]);
    const wanted = oneOf(
      [
        { type: SMALL, most: 4 },
        { type: SMALL, most: 4 },
        { type: SMALL, most: 6 },
        { type: LARGE, most: 1 },
      ].filter((queue) => !isEqual(queue, world.queue)),
    );
    const until =
      wanted.most !== world.queue.most && oneOf([true, true, false])
        ? addHours(new Date(), 1).toISOString()
        : undefined;
    const approves = oneOf([true, false]);
    const outcome = await (async () => {
      const spec = queueOf(0, wanted.most, wanted.type);
      const run = await admin.settled(await act(people[name], "editDeployment", { spec, until }));
      if (run.status !== "planned") return "same";
      const { scaleBack } = await admin.deployment(deploymentId);
      const back = { type: wanted.type, most: scaleBack?.sizes["compute/maxCount"] ?? world.queue.most };
      if (approves && run.clearance.reasons.length > 0) {
        await api.reviewRun(admin.ctx, { runId: run.id, kind: "approve" });
        approvedWeight = Math.max(approvedWeight, weightOf(wanted), until ? weightOf(back) : 0);
      }
      await api.confirmRun(people[name].ctx, {
        runId: run.id,
        typedName: "lab",
        endJobs: relationOf(rules, name) === OWN,
      });
      await admin.settled({ runId: run.id });
      expect(relationOf(rules, name), "nobody edits with Use alone").toBeGreaterThanOrEqual(EDIT);
      expect(approves || !rules.policy.everyRun, "no run escapes the rule for every run").toBe(true);
      return "done";
    })().catch(ifRefused(({ code }) => code));
    count(`scale ${outcome}`);
    trace.push(`scale by ${name} to ${JSON.stringify({ ...wanted, until, approves })}: ${outcome}`);
    return { effects: [], broke: rules.broke };
  }

  async function scaleBack() {
    await admin.setRow(deploymentId, { scaleBackDueAt: addMinutes(new Date(), -1) });
    await runScaleBacks(admin.ctx);
    const { status } = await admin.latestRun(deploymentId);
    count(`scaleBack ${status}`);
    trace.push(`scaleBack: ${status}`);
    return { effects: [], broke: rules.broke };
  }

  function check(before, { effects, broke }) {
    // A budget without money may cancel jobs that wait, and nothing else happens by itself.
    const byBudget = world.audited.filter(
      ({ id, details }) => details.numbers && !before.audited.some((old) => old.id === id),
    );
    if (!broke) expect(byBudget).toEqual([]);
    const asked = effects.map(([write]) => write);
    const others = (names) => names.filter((name) => byBudget.length === 0 || name !== "StopJobs").sort();
    expect(others(writes), "the cloud gets what was cleared, once, and nothing of a refusal").toEqual(
      others(asked),
    );
    const audited = difference(world.audited, byBudget).filter(
      ({ id, action }) =>
        /^(job\.|node\.(add|remove))/.test(action) && !before.audited.some((old) => old.id === id),
    );
    expect(audited.map(({ action }) => action).sort(), "each change is on record").toEqual(
      effects.map(([, action]) => action).sort(),
    );

    const [was, is] = [weightOf(before.queue), weightOf(world.queue)];
    if (is > was && is > FREE_WEIGHT)
      expect(is, "no dear queue escapes approval").toBeLessThanOrEqual(approvedWeight);
    if (is > was) expect(rules.broke, "nothing grows without money").not.toBe("team");
    // The cloud's own autoscaler takes no lock, so a job can start a node beside an addition.
    if (world.nodes.length > before.nodes.length && !asked.includes("CreateJob"))
      expect(world.nodes.length, "a queue stays within its limit").toBeLessThanOrEqual(
        Math.max(before.queue.most, world.queue.most),
      );
  }

  const trace = [];
  onTestFailed(() => console.log(`Seed ${seed}:\n${trace.slice(-15).join("\n")}`));
  world = await look();
  // Races decide part of the way, so it goes on for a while if it has not come everywhere yet.
  for (let step = 0; step < (wanted.every((name) => tally[name]) ? steps : 3 * steps); step++) {
    const { scaleBack: pending, lastRun } = await admin.deployment(deploymentId);
    const due = pending && lastRun.trigger !== "scaleBack";
    const moves = [...Array(6).fill(burst), scale, ...(due ? [scaleBack, scaleBack, scaleBack] : [])];
    writes = [];
    const [before, expected] = [world, await oneOf(moves)(step)];
    world = await look();
    check(before, expected);
  }
  return tally;
}
