import { compact, pick, uniq } from "es-toolkit";
import * as z from "zod";
import {
  type AdviceLink,
  advisableOf,
  advisedSpec,
  freshSpec,
  isFollowable,
} from "@/lib/blueprints/advised-spec";
import type { Choice } from "@/lib/blueprints/fleet";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { Region } from "@/lib/clouds/region";
import { CLOUD_PROFILES } from "@/lib/clouds/registry";
import type { Option } from "@/lib/clouds/types";
import { teamAccount } from "@/lib/identity/accounts/access";
import { catalogFor } from "@/lib/identity/accounts/catalog";
import { Id, operation } from "@/lib/identity/core/operation";
import { AppError } from "@/lib/platform/errors";
import { typedNumber } from "@/lib/platform/input";
import { toDeployment } from "@/lib/provisioning/access/relations";
import { editRequest } from "@/lib/provisioning/deployments/edit-request";
import { getEditable } from "@/lib/provisioning/deployments/get-deployment";
import { planDeployment, type PlanRequest } from "@/lib/provisioning/deployments/plan-deployment";
import type { StartedRun } from "@/lib/provisioning/runs/start-run";
import { advise, type Need } from "../advisor/advise";
import { backtest, FOLLOWING } from "../advisor/backtest";
import { WINDOW_HOURS } from "../advisor/next-move";
import { marketsOf, replay, type Replay } from "../advisor/replay";
import { type Evidence, marketEvidence, ownEvidence } from "./evidence";

/** Following is tried on this much of the latest history. */
const PROOF_HOURS = 14 * 24;

const size = (max: number): z.ZodOptional<z.ZodType<number>> =>
  typedNumber(z.number().min(0).max(max)).optional();

export interface AdviceRow extends Replay {
  name: "advised" | "own" | "onDemand";
  choice: Choice;
  /** This share of all node-hours was missing. */
  missing: number;
}

export interface Advice {
  /** This is the request, with its defaults filled in. */
  asked: {
    blueprintId: string;
    accountId: string;
    region: string;
    parent?: string;
    cpu: number;
    memory: number;
    gpu: number;
    nodes: number;
    tolerance: number;
  };
  sandbox: boolean;
  parents?: Option[];
  /** The deployment has these queues, which are advised one at a time. */
  queues: string[];
  /** The advice rests on the deployment's own nodes, and not on collected markets. */
  ownHistory?: boolean;
  /** The fleet is in one market, and nothing falls back to on-demand. */
  oneMarket?: boolean;
  /** These types matter here, but have no history yet. */
  unwatched: string[];
  fits: boolean;
  rows: AdviceRow[];
  currency?: string;
  stockSince?: string;
  /** Such a fleet can follow the advisor by itself. */
  followable: boolean;
  /** This replays the last two weeks as the advisor would have decided them from the past alone. It needs more than two days of history. */
  proof?: Replay & { missing: number; onDemandCost: number };
  link?: AdviceLink;
  /** This request plans the advice for the deployment. */
  change?: PlanRequest;
}

function compareChoices(
  { history, candidates, own }: Evidence,
  need: Need,
  withProof: boolean,
  mayFollow: boolean,
): Pick<Advice, "rows" | "proof"> {
  const advised = advise(candidates, need);
  if (!advised) return { rows: [] };
  // A type that is sold out in each of the chosen zones adds nothing.
  const choice = {
    ...advised,
    instanceTypes: uniq(marketsOf(candidates, advised).map(({ instanceType }) => instanceType)),
  };
  // With on-demand to fall back on, a lower limit would only trade a cheaper node for a dearer one.
  const limits = Object.fromEntries(
    marketsOf(history, choice).map(({ instanceType, onDemand }) => [instanceType, onDemand]),
  );
  const onDemand = { ...choice, base: need.nodes };
  const missingOf = ({ missingNodeHours, hours }: Replay): number => missingNodeHours / (hours * need.nodes);
  const row = (name: AdviceRow["name"], choice: Choice): AdviceRow => {
    const result = replay(history, need.nodes, choice);
    return { name, choice, ...result, missing: missingOf(result) };
  };
  const ceiling = row("onDemand", onDemand);
  const from = Math.max((history.edges[0] ?? 0) + WINDOW_HOURS, (history.edges.at(-1) ?? 0) - PROOF_HOURS);
  const proof = withProof
    ? backtest(candidates, need, mayFollow ? FOLLOWING : { everyHours: Infinity, choose: advise }, from)
    : undefined;
  return {
    rows: compact([
      row("advised", { ...choice, limits }),
      own && marketsOf(history, own).length > 0 && row("own", own),
      ceiling,
    ]),
    proof: proof && {
      ...proof,
      missing: missingOf(proof),
      onDemandCost: (ceiling.cost * proof.hours) / ceiling.hours,
    },
  };
}

export const getAdvice = operation({
  route: "GET /advice",
  summary: "Ask the spot advisor",
  permission: "read",
  /** With a deployment, whatever is left out is taken from it. */
  input: z.object({
    deploymentId: z.string().optional(),
    blueprintId: z.string().default("ack-node-pool"),
    accountId: z.string().optional(),
    region: Region.optional(),
    parent: z.string().max(128).optional(),
    queue: z.string().max(128).optional(),
    proof: z
      .boolean()
      .default(true)
      .describe("Also tries the advisor on days that it has not seen, which takes longer"),
    cpu: size(1024),
    memory: size(32_768),
    gpu: size(16),
    nodes: typedNumber(z.int().min(1).max(1000)).optional(),
    tolerance: typedNumber(z.number().min(0.01).max(50)).default(1),
    ownTypes: z.string().max(1000).default(""),
    ownZones: z.string().max(1000).default(""),
    ownBase: typedNumber(z.int().min(0).max(1000)).default(0),
  }),
  async run(ctx, request): Promise<Advice> {
    const { db, actor } = ctx;
    const editable = request.deploymentId ? await getEditable(ctx, { id: request.deploymentId }) : undefined;
    const { deployment } = editable ?? {};
    const blueprintId = deployment?.blueprintId ?? request.blueprintId;
    const blueprint = await loadBlueprint(blueprintId);
    const advisable = advisableOf(blueprint);
    const { parent: parentSource, oneZone, oneMarket, ownHistory, choiceOf, zonesOf } = advisable;
    const account = await teamAccount(db, actor.teamId, deployment?.account.id ?? request.accountId);
    if (account.cloud !== blueprint.cloud) throw new AppError("wrongCloud");
    const region =
      deployment?.region ?? request.region ?? CLOUD_PROFILES[account.cloud].defaultRegion(account.details);
    const catalog = catalogFor(ctx, account, region);

    const parents = parentSource && !editable ? await catalog.list({ list: parentSource.list }) : undefined;
    const parent = (parents?.find(({ value }) => value === request.parent) ?? parents?.[0])?.value;
    const spec = editable?.spec ?? freshSpec(blueprint, parent);
    const { values } = blueprint.read(spec, spec);
    const present = editable && (await choiceOf(values, catalog, request.queue));
    const queues = editable ? (advisable.queues?.(values) ?? []) : [];
    const { tolerance } = request;
    const nodes = request.nodes ?? present?.nodes ?? 8;
    const evidence = ownHistory
      ? await ownEvidence(db, deployment?.id, catalog, present?.choice)
      : await marketEvidence(
          db,
          account.id,
          catalog,
          { ...request, nodes },
          present?.choice,
          await zonesOf(values, catalog),
        );
    const need = { nodes, tolerance: tolerance / 100, oneZone, oneMarket, allZones: ownHistory };
    const followable = isFollowable(blueprint);
    const comparison = compareChoices(evidence, need, request.proof, followable);
    const choice = comparison.rows[0]?.choice;
    return {
      ...comparison,
      ...pick(evidence, ["fits", "unwatched", "currency"]),
      parents,
      queues,
      ownHistory,
      oneMarket,
      followable,
      sandbox: account.sandbox,
      asked: { blueprintId, accountId: account.id, region, parent, nodes, tolerance, ...evidence.size },
      stockSince: choice?.instanceTypes
        .map((type) => evidence.stockSince[type]?.toISOString())
        .sort()
        .at(-1),
      link: choice && { accountId: account.id, region, parent, nodes, choice },
      change:
        choice &&
        editable &&
        editRequest(editable, await advisedSpec(blueprint, spec, { choice, nodes }, catalog, request.queue)),
    };
  },
});

export const planAdvice = operation({
  route: "POST /deployments/{deploymentId}/advice",
  summary: "Plan what the advisor proposes for a deployment",
  permission: "deploy",
  relation: toDeployment("edit"),
  input: Id,
  async run(ctx, deploymentId): Promise<StartedRun> {
    const { change } = await getAdvice(ctx, { deploymentId, proof: false });
    if (!change) throw new AppError("noAdvice");
    return planDeployment(ctx, change);
  },
});
