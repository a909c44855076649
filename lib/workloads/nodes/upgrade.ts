import { and, eq } from "drizzle-orm";
import { isEqual, maxBy, sumBy, uniqWith } from "es-toolkit";
import type { ControlPlane, WorkerNode } from "@/lib/clouds/controls";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import type { Context } from "@/lib/identity/core/context";
import { AppError, ifRefused, invalid } from "@/lib/platform/errors";
import { isError } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";
import { hasRelation } from "@/lib/provisioning/access/relations";
import type { Finding } from "@/lib/provisioning/core/verdict";
import { checkAgainstAccount } from "@/lib/provisioning/deployments/account-checks";
import { unchanged } from "@/lib/provisioning/gate/change";
import { judge } from "@/lib/provisioning/gate/judge";
import type { LoadedDeployment } from "@/lib/provisioning/store/loaded-deployment";
import { lockOpenRun } from "@/lib/provisioning/store/runs";
import { lockFor } from "@/lib/provisioning/store/template-locks";
import { describeAction } from "../actions/action";
import type { NodeRequest, NodeSummary, Rolling } from "../core/node-requests";
import type { UpgradeStep } from "../core/upgrade";
import { type OpenWorkload, openWorkload, requireKind, supported } from "../store/open-workload";
import { poolDeploymentsOf } from "../store/pools";
import { nodeTasks } from "../tables";
import { hasOpenTask } from "../tasks/tasks";
import { type NodeAction, requireAtRest } from "./node-action";
import { isReplaceable } from "./remove-nodes";
import { poolRoll, termOfNewNodes } from "./roll";

/** A run or a roll has limits of its own, so this only ends an upgrade that waits for a person who does not come. */
const STEP_MINUTES = 24 * 60;

export function upgradedSpec({ blueprint }: LoadedDeployment, spec: JsonObject, version: string): JsonObject {
  return { ...spec, ...supported(blueprint.upgradedTo)(spec, version) };
}

/** Picks the nodes that are not known to run this version. */
export async function nodesBehind(
  { controls }: OpenWorkload,
  nodes: WorkerNode[],
  version: string,
): Promise<WorkerNode[]> {
  const inside = await supported(controls.kubernetes)
    .nodes()
    .catch(ifRefused(() => undefined));
  return nodes.filter(({ name }) => inside?.get(name)?.version !== version);
}

/** Refuses a version as an edit of the spec would, such as one that is too far ahead of the nodes. */
async function requireNextVersion(ctx: Context, workload: OpenWorkload, spec: JsonObject): Promise<void> {
  const { blueprint, account, deployment, revision } = workload;
  const context = {
    catalog: catalogFor(ctx, account, deployment.region),
    owned: deployment.resources,
    running: revision.spec,
  };
  const { issues } = await checkAgainstAccount(blueprint, blueprint.read(spec, revision.spec), context);
  if (issues.some(isError)) throw invalid(issues.filter(isError));
}

interface PoolUpgrade extends Omit<NodeSummary, "jobs"> {
  step: UpgradeStep;
  protectedId?: string;
  /** Judges the roll by its own pool's guardrails and budgets. */
  findings?(ctx: Context): Promise<Finding[]>;
}

/** A pool is upgraded in place if its nodes cannot be replaced, or if new ones would be bought. A roll is judged now, so that one approval covers it. */
async function poolUpgrades(
  ctx: Context,
  cluster: OpenWorkload,
  { pools }: ControlPlane,
  { version, inPlace }: { version: string; inPlace: boolean },
  rolling: Rolling,
): Promise<PoolUpgrade[]> {
  const nodes = await cluster.controls.nodes();
  const behind = await nodesBehind(cluster, nodes, version);
  const managers = (await poolDeploymentsOf(ctx, cluster.deployment)).filter(({ removedAt }) => !removedAt);
  const upgrades: PoolUpgrade[] = [];
  for (const { id: poolId, name } of pools) {
    const [own, old] = [nodes, behind].map((some) => some.filter(({ group }) => group === poolId));
    if (!own || !old?.length) continue;
    const manager = managers.find(({ resources }) =>
      resources.some(({ id }) => id === `${cluster.clusterId}:${poolId}`),
    );
    if (manager && !(await hasRelation(ctx, manager, "edit")))
      throw invalid([{ path: "", code: "notShared", params: { name: manager.name } }]);
    const pool = manager && !inPlace ? await openWorkload(ctx, manager) : undefined;
    if (!pool || !isReplaceable(pool, old) || termOfNewNodes(pool)) {
      upgrades.push({
        count: old.length,
        step: { kind: "inPlace", state: "waiting", name, poolId, deploymentId: manager?.id },
      });
      continue;
    }
    const { id: deploymentId, protected: isProtected } = pool.deployment;
    const roll = await poolRoll(ctx, pool, old, own, rolling);
    upgrades.push({
      ...roll.summary,
      findings: async (ctx) => (await judge(ctx, await describeAction(ctx, pool.deployment, roll))).findings,
      step: { kind: "roll", state: "waiting", name: pool.deployment.name, deploymentId },
      protectedId: isProtected ? deploymentId : undefined,
    });
  }
  return upgrades;
}

/** With the version that the control plane has already, only the pools that are behind it are upgraded. */
export async function upgrade(
  ctx: Context,
  cluster: OpenWorkload,
  { kind: _kind, version, inPlace, ...rolling }: NodeRequest & { kind: "upgrade" },
): Promise<NodeAction> {
  requireKind(cluster, "pools");
  const { revision } = cluster;
  const controlPlane = await supported(cluster.controls.controlPlane)();
  const moves = version !== controlPlane.version;
  const spec = moves ? upgradedSpec(cluster, revision.spec, version) : revision.spec;
  if (moves) await requireNextVersion(ctx, cluster, spec);
  const pools = await poolUpgrades(ctx, cluster, controlPlane, { version, inPlace }, rolling);
  const first = (moves ? (["check", "controlPlane"] as const) : []).map((kind): UpgradeStep => ({
    kind,
    state: "waiting",
  }));
  const steps = [...first, ...pools.map(({ step }) => step)];
  if (steps.length === 0) throw new AppError("nothingToRoll");
  const protectedIds = pools.flatMap(({ protectedId }) => protectedId ?? []);

  return {
    audit: ["node.upgrade", { version, inPlace, ...rolling }],
    summary: {
      name: version,
      count: sumBy(pools, ({ count }) => count),
      jobs: [],
      // The pools take turns, so the dearest one's surge is the most at any time.
      cost: maxBy(pools, ({ cost }) => Number(cost?.hourly ?? 0))?.cost,
    },
    task: {
      kind: "upgrade",
      timeoutMinutes: STEP_MINUTES,
      upgrade: { version, revision: revision.number, steps, rolling, protectedIds },
    },
    // The tab is to show this upgrade, and not how an earlier one failed.
    async store({ db }, { id }) {
      await db
        .update(nodeTasks)
        .set({ dismissed: true })
        .where(and(eq(nodeTasks.deploymentId, id), eq(nodeTasks.kind, "upgrade")));
    },
    async describe(ctx, deployment) {
      await requireAtRest(ctx, cluster, deployment);
      if (deployment.status !== "ready") throw new AppError("notReady");
      if (await hasOpenTask(ctx.db, deployment.id)) throw new AppError("taskInProgress");
      const open = await lockOpenRun(ctx.db, deployment.id);
      if (open && moves) throw new AppError("runInProgress", { params: { number: open.number } });
      const findings: Finding[] = [];
      for (const pool of pools) findings.push(...((await pool.findings?.(ctx)) ?? []));
      return {
        findingsOfParts: uniqWith(findings, isEqual),
        after: { ...(await unchanged(ctx, deployment)).after, spec },
        lock: await lockFor(ctx, deployment),
        deletes: pools.some(({ step }) => step.kind === "roll") ? "nodesToReplace" : undefined,
        needsName: protectedIds.length > 0,
      };
    },
  };
}
