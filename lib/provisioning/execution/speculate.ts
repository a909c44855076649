import { eq } from "drizzle-orm";
import { memoize, uniq } from "es-toolkit";
import { get, set } from "es-toolkit/compat";
import { monthlyChange } from "@/lib/blueprints/quote-price";
import type { EngineResult, Failure } from "@/lib/engine/types";
import type { WorkerServices } from "@/lib/identity/core/context";
import { rowWhere } from "@/lib/platform/db/rows";
import { messageOf } from "@/lib/platform/errors";
import type { JsonObject } from "@/lib/platform/json";
import { changesAnything } from "../core/plan";
import { withScriptsAsText } from "../core/scripts";
import type { SpeculativeResult } from "../core/speculation";
import { judge } from "../gate/judge";
import { describeLoadedRun } from "../gate/runs";
import { billedPrices } from "../runs/get-run";
import { stateLags } from "../runs/start-run";
import { type Speculation, speculationOwner } from "../speculation/speculative-plans";
import { unsavedRun } from "../speculation/unsaved";
import { type LoadedRun, programOf } from "../store/loaded-deployment";
import { speculativePlans } from "../tables";
import { callEngine } from "./call-engine";
import { RunRefused, storedStateOf } from "./open-stack";
import { planWith } from "./plan-run";
import { candidatesFor } from "./unrecorded-resources";

const MAX_PLAN_MS = 15 * 60_000;

function withPlaceholders({ values, unknown }: Speculation): JsonObject {
  const spec = structuredClone(values);
  for (const [path, name] of Object.entries(unknown))
    set(spec, path, Array.isArray(get(spec, path)) ? [`(from ${name})`] : `(from ${name})`);
  return spec;
}

/** The engine gets a copy of the state, so it takes no lock and can write nothing. */
async function planOnCopy(
  services: WorkerServices,
  loaded: LoadedRun,
  spec: JsonObject,
): Promise<EngineResult> {
  const { deployment } = loaded;
  const { state } = await storedStateOf(services, deployment);
  const task = {
    goal: { kind: "deploy", program: programOf(loaded, spec) } as const,
    copyOf: state.toCheckpoint(deployment.id),
    encryptionSalt: deployment.encryptionSalt ?? state.encryptionSalt,
    refresh: await stateLags(services.db, deployment),
    candidates: await candidatesFor(services, loaded, state),
  };
  return callEngine(services, loaded, task, { leaseEnd: memoize(() => Date.now() + MAX_PLAN_MS) });
}

function failed(failure: Failure): SpeculativeResult {
  return {
    changes: false,
    plan: null,
    priceBefore: null,
    priceAfter: null,
    clearance: null,
    failure,
    waitsFor: [],
  };
}

async function resultOf(
  services: WorkerServices,
  loaded: LoadedRun,
  speculation: Speculation,
): Promise<SpeculativeResult> {
  const { deployment, blueprint } = loaded;
  const planning = planOnCopy(services, loaded, withPlaceholders(speculation));
  const { result, prices } = await planWith(services, loaded, planning);
  const plan = result.planned?.plan;
  if (!plan || result.failure) return failed(result.failure ?? { reason: "unknown", message: "" });

  const run = { ...loaded.run, ...prices, plan };
  const changes = deployment.status !== "ready" || changesAnything(plan);
  const change = await describeLoadedRun(services, { ...loaded, run }, "person", []);
  const { priceBefore, priceAfter } = billedPrices(run);
  return {
    changes,
    priceBefore,
    priceAfter,
    failure: null,
    plan: { ...plan, steps: withScriptsAsText(plan.steps, blueprint) },
    monthlyChange: priceBefore && priceAfter ? monthlyChange(priceBefore, priceAfter) : undefined,
    clearance: changes ? await judge(services, { ...change, shares: speculation.shares }) : null,
    waitsFor: uniq(Object.values(speculation.unknown)),
  };
}

/** Makes a speculative plan, and stores what the gate would say of it. */
export async function speculate(services: WorkerServices, planId: string): Promise<void> {
  const { db, leases, vault, log } = services;
  await leases.hold("speculation", planId, async () => {
    const own = eq(speculativePlans.id, planId);
    const row = await rowWhere(db, speculativePlans, own);
    if (!row?.sealedRequest) return;
    const speculation: Speculation = JSON.parse(vault.open(row.sealedRequest, speculationOwner(planId)));
    const result = await unsavedRun(services, row, speculation)
      .then((loaded) => resultOf(services, loaded, speculation))
      .catch((err) => {
        if (!(err instanceof RunRefused))
          log.error({ err, planId }, "A speculative plan failed unexpectedly");
        return failed({
          reason: err instanceof RunRefused ? err.reason : "unknown",
          message: messageOf(err),
        });
      });
    await db.update(speculativePlans).set({ result, sealedRequest: null }).where(own);
  });
}
