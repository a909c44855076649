import { omitBy, pick } from "es-toolkit";
import { priceOfEdit } from "@/lib/blueprints/edit-price";
import type { Price } from "@/lib/blueprints/price";
import type { ReadinessCheck } from "@/lib/clouds/readiness";
import { operation } from "@/lib/identity/core/operation";
import type { BudgetCheck } from "@/lib/identity/core/spending";
import { ifRefused } from "@/lib/platform/errors";
import { rootOf } from "@/lib/platform/issues";
import type { JsonObject } from "@/lib/platform/json";
import type { Finding } from "../core/verdict";
import { type AccountCheck, failedChecksFor } from "./account-checks";
import { openProposal, Proposal, toProposal } from "./proposal";

export interface Assessment extends AccountCheck {
  price: Price;
  findings: Finding[];
  budgets: BudgetCheck[];
  /** These values fill the fields that are still empty. The price and issues already assume them. */
  suggested: JsonObject;
  capacity: Record<string, number | undefined>;
  /** The account fails these checks for this spec. */
  unready: ReadinessCheck[];
  /** For a cluster's files and terminal, port 22 must be open to these ranges, which are Slipway's own addresses. */
  slipwaySources?: string[];
}

/** A refusal is ignored here, because the account checks report it. */
const nothingIfRefused = ifRefused((): Record<string, never> => ({}));

export const assess = operation({
  route: "POST /assessments",
  summary: "Price and check a spec without storing it",
  permission: "plan",
  withinAccounts: true,
  relation: toProposal,
  input: Proposal,
  async run(ctx, request): Promise<Assessment> {
    const { blueprint, account, catalog, spec, running, check, guard } = await openProposal(ctx, request);
    // A plan is likely to follow, so a worker loads an engine now.
    await ctx.signals.send(ctx.db, "jobs:ahead");
    const proposed = await blueprint
      .suggest(blueprint.read(spec, running).values, catalog)
      .catch(nothingIfRefused);
    // A value that was typed stays, even a wrong one.
    const suggested = omitBy(proposed, (_value, name) => spec[name] !== undefined);
    const reading = blueprint.read({ ...spec, ...suggested }, running);
    const [verdict, price, capacity, unready] = await Promise.all([
      check(reading),
      priceOfEdit(blueprint, running, reading.values, catalog),
      blueprint.capacity(reading.values, catalog).catch(nothingIfRefused),
      failedChecksFor(blueprint, running, reading.values, catalog).catch(ifRefused(() => [])),
    ]);
    // A list with one unfinished row is left out whole, and the price must not look the lower for it.
    const unfinished = reading.issues.some(
      ({ path }) =>
        path.includes(".") &&
        blueprint.fields[rootOf(path)]?.control.kind === "list" &&
        reading.values[rootOf(path)] === undefined,
    );
    return {
      ...verdict,
      ...pick(await guard({ spec: reading.values, price }), ["findings", "budgets"]),
      price: unfinished ? { ...price, lines: [...price.lines, { label: "unfinished" }] } : price,
      suggested,
      capacity,
      unready,
      slipwaySources: blueprint.workload === "jobs" ? ctx.clouds.sshSources(account) : undefined,
    };
  },
});
