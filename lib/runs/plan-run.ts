import { priceOfEdit } from "@/lib/blueprints/edit-price";
import { NO_COST, type Price, priceOf } from "@/lib/blueprints/price";
import { KEEPABLE_TYPES } from "@/lib/blueprints/resources/types";
import { catalogFor } from "@/lib/catalog/catalog";
import type { Services } from "@/lib/context";
import { runningSpec } from "@/lib/deployments/revisions";
import { teamDeployment } from "@/lib/deployments/store";
import type { EngineResult } from "@/lib/engine/types";
import { goalOf, providerOf, type Work } from "./engine-task";
import type { Hold } from "./execute-run";
import { fillImportedSpec } from "./fill-imported-spec";
import { objectionTo } from "./plan-guards";
import { notesOn } from "./plan-notes";
import type { Prices } from "./record-result";
import { runEngine } from "./run-engine";

function leftAfterDestroy({ run, deployment }: Work): Price {
  const keeps = run.keepStorage && deployment.resources.some(({ type }) => KEEPABLE_TYPES.includes(type));
  return keeps ? { lines: [{ label: "keptStorage", byUsage: true }], totals: [] } : NO_COST;
}

export async function planRun(
  services: Services,
  work: Work,
  hold: Hold,
): Promise<{ result: EngineResult; prices?: Prices }> {
  const { run, deployment, account, blueprint } = work;
  if (run.kind === "import") {
    const result = await runEngine(
      services,
      work,
      { kind: "inspect", provider: providerOf(work), resources: run.imports },
      hold,
    );
    if (!result.found) return { result };
    const { revision, failure } = await fillImportedSpec(services, work, result.found);
    if (!revision) return { result: { outcome: "failed", failure } };
    work = { ...work, revision, deployment: await teamDeployment(services.db, run.teamId, deployment.id) };
  }

  const catalog = catalogFor(services, account, deployment.region);
  const running = await runningSpec(services.db, deployment);
  const planning = runEngine(services, work, goalOf(services.vault, work), hold);
  // Both sides are quoted now, so that their difference is the change and not the market's drift.
  const quoting = Promise.all([
    running ? priceOf(blueprint, running, catalog) : NO_COST,
    run.kind === "destroy"
      ? leftAfterDestroy(work)
      : priceOfEdit(blueprint, running, work.revision.spec, catalog),
  ]);
  await Promise.allSettled([planning, quoting]);
  const [result, [priceBefore, priceAfter]] = [await planning, await quoting];

  const failure =
    result.outcome === "succeeded" && result.planned && objectionTo(result.planned.plan, work, running);
  if (result.planned) result.planned.plan.notes = await notesOn(services, work, result.planned.plan);
  // What is imported was already being paid for.
  return {
    result: failure ? { ...result, outcome: "failed", failure } : result,
    prices: { priceBefore: run.kind === "import" ? priceAfter : priceBefore, priceAfter },
  };
}
