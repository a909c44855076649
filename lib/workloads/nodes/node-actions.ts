import * as z from "zod";
import { NODES_PER_ORDER, POWER_ACTIONS } from "@/lib/clouds/controls";
import { operation } from "@/lib/identity/core/operation";
import { typedNumber, TypedText } from "@/lib/platform/input";
import { toDeployment } from "@/lib/provisioning/access/relations";
import { mayAsk } from "../access/relations";
import { act, actInside } from "../actions/action";
import { costOfNodes, outlayOf } from "../actions/node-price";
import { nodeOf, requireKind, requireNoApply, readyWorkload } from "../store/open-workload";
import { DrainOptions, requirePodConsent } from "../tasks/drain-options";
import { requireAtRest } from "./node-action";
import { changeNodes, Consent, type NodeOutcome } from "./node-requests";
import { RollOptions } from "./roll";

const POWER_MINUTES = 15;

const OfNode = z.object({ deploymentId: z.string(), nodeId: z.string().max(200) });
const { requestApproval } = Consent.shape;
const buySubscription = z
  .boolean()
  .default(false)
  .describe("Agrees to pay in advance, where the nodes are subscriptions");

export const addNodes = operation({
  route: "POST /deployments/{deploymentId}/nodes",
  summary: "Add nodes to a queue",
  permission: "deploy",
  relation: mayAsk,
  input: z.object({
    deploymentId: z.string(),
    queue: TypedText.max(100).optional(),
    count: typedNumber(z.int().min(1).max(NODES_PER_ORDER)),
    buySubscription,
    requestApproval,
  }),
  async run(ctx, { deploymentId, requestApproval, ...request }): Promise<NodeOutcome> {
    return changeNodes(ctx, deploymentId, { ...request, kind: "add" }, { requestApproval });
  },
});

export const removeNode = operation({
  route: "POST /deployments/{deploymentId}/nodes/{nodeId}/remove",
  summary: "Release a node. A pool's is drained first",
  permission: "deploy",
  relation: mayAsk,
  input: OfNode.extend({
    ...DrainOptions.shape,
    endJobs: z.boolean().default(false).describe("Agrees that its running jobs end"),
    requestApproval,
  }),
  async run(ctx, { deploymentId, requestApproval, ...request }): Promise<NodeOutcome> {
    return changeNodes(ctx, deploymentId, { ...request, kind: "remove" }, { requestApproval });
  },
});

export const rollNodes = operation({
  route: "POST /deployments/{deploymentId}/roll",
  summary: "Replace the nodes of a pool or Elastigroup in batches",
  permission: "deploy",
  relation: mayAsk,
  input: z.object({
    deploymentId: z.string(),
    all: z.boolean().default(false).describe("For a pool: also the nodes that are up to date"),
    graceSeconds: typedNumber(z.int().min(1).max(86_400))
      .default(300)
      .describe("For an Elastigroup: how long a new instance has to become healthy. At least 300 on Azure"),
    buySubscription,
    ...RollOptions.shape,
    ...Consent.shape,
  }),
  async run(ctx, { deploymentId, typedName, requestApproval, ...request }): Promise<NodeOutcome> {
    return changeNodes(ctx, deploymentId, { ...request, kind: "roll" }, { typedName, requestApproval });
  },
});

export const upgradeCluster = operation({
  route: "POST /deployments/{deploymentId}/upgrade",
  summary: "Upgrade a cluster: the cloud's pre-check, the control plane, then each pool",
  permission: "deploy",
  relation: mayAsk,
  input: z.object({
    deploymentId: z.string(),
    version: TypedText.min(1, "required")
      .max(100)
      .describe("One of the workload's `upgrades`, or its `version` to upgrade only the pools"),
    inPlace: z
      .boolean()
      .default(false)
      .describe("The cloud upgrades every pool's nodes where they are, instead of a roll"),
    ...RollOptions.shape,
    ...Consent.shape,
  }),
  async run(ctx, { deploymentId, typedName, requestApproval, ...request }): Promise<NodeOutcome> {
    return changeNodes(ctx, deploymentId, { ...request, kind: "upgrade" }, { typedName, requestApproval });
  },
});

export const detachNode = operation({
  route: "POST /deployments/{deploymentId}/nodes/{nodeId}/detach",
  summary: "Take an instance out of its Elastigroup, which starts another",
  permission: "deploy",
  relation: mayAsk,
  input: OfNode.extend({ terminate: z.boolean().default(true), ...Consent.shape }),
  async run(ctx, { deploymentId, typedName, requestApproval, ...request }): Promise<NodeOutcome> {
    return changeNodes(ctx, deploymentId, { ...request, kind: "detach" }, { typedName, requestApproval });
  },
});

export const cordonNode = operation({
  route: "PUT /deployments/{deploymentId}/nodes/{nodeId}/cordon",
  summary: "Keep new pods off a node, or let them on again",
  permission: "deploy",
  relation: toDeployment("edit"),
  input: OfNode.extend({ cordoned: z.boolean() }),
  async run(ctx, { deploymentId, nodeId, cordoned }): Promise<void> {
    const workload = await readyWorkload(ctx, deploymentId);
    requireKind(workload, "pods");
    const { name } = await nodeOf(workload, nodeId);
    await actInside(ctx, workload.deployment, {
      audit: ["node.cordon", { node: name, cordoned }],
      call: { kind: "cordon", name, cordoned },
    });
  },
});

export const drainNode = operation({
  route: "POST /deployments/{deploymentId}/nodes/{nodeId}/drain",
  summary: "Cordon a node and evict its pods",
  permission: "deploy",
  relation: toDeployment("edit"),
  input: OfNode.extend(DrainOptions.shape),
  async run(ctx, { deploymentId, nodeId, ...options }): Promise<void> {
    const workload = await readyWorkload(ctx, deploymentId);
    requireKind(workload, "pods");
    const node = await nodeOf(workload, nodeId);
    await requirePodConsent(workload, [node], options);
    await act(ctx, deploymentId, {
      audit: ["node.drain", { node: node.name, ...options }],
      task: { kind: "drain", nodes: [node], ...options },
      async describe(ctx, deployment) {
        await requireAtRest(ctx, workload, deployment);
        return { routine: true };
      },
    });
  },
});

export const powerNode = operation({
  route: "POST /deployments/{deploymentId}/nodes/{nodeId}/power",
  summary: "Start, stop or reboot an instance",
  permission: "deploy",
  relation: toDeployment("edit"),
  input: OfNode.extend({
    action: z.enum(POWER_ACTIONS),
    keepCharging: z
      .boolean()
      .default(false)
      .describe(
        "For a stop: the instance keeps its host and is billed as before. Some accounts and types have no other way",
      ),
  }),
  async run(ctx, { deploymentId, nodeId, action, keepCharging }): Promise<void> {
    const workload = await readyWorkload(ctx, deploymentId);
    requireKind(workload, "instances");
    const node = await nodeOf(workload, nodeId);
    const billedAgain = action === "start" && !node.prepaid && !node.keepsCharging;
    const cost = billedAgain ? await costOfNodes(ctx, workload, undefined, 1) : undefined;
    const outlay = cost && outlayOf(cost, null);
    await act(ctx, deploymentId, {
      audit: ["node.power", { node: node.name, action, keepCharging }],
      call: { kind: "power", node, action, keepCharging },
      task: { kind: action, timeoutMinutes: POWER_MINUTES, nodes: [node] },
      reserves: outlay,
      async describe({ db }, deployment) {
        await requireNoApply(db, deployment.id);
        return { outlay, unpriced: cost?.known === false, routine: true, immediate: true };
      },
    });
  },
});
