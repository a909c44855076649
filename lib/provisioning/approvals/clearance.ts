import { pick } from "es-toolkit";
import type { Services } from "@/lib/identity/core/context";
import { canMove } from "../core/run-states";
import type { Verdict } from "../core/verdict";
import { judge } from "../gate/judge";
import { type Confirmer, describeRun } from "../gate/runs";
import { type Review, reviewsOf } from "../store/runs";
import type { Deployment, Run } from "../tables";

export interface ReviewView extends Pick<Review, "id" | "kind" | "author" | "comment"> {
  createdAt: string;
}

/** A clearance says what stands between a plan and its apply. */
export interface Clearance extends Verdict {
  reviews: ReviewView[];
}

const NOT_JUDGED: Verdict = {
  blockers: [],
  findings: [],
  reasons: [],
  approved: false,
  approvers: "admin",
  jobs: [],
  budgets: [],
};

/** Gives what the gate would say of a run now, and what people have said of it. */
export async function clearanceOf(
  services: Services,
  run: Run,
  deployment: Deployment,
  confirmer: Confirmer = "person",
): Promise<Clearance> {
  const stored = await reviewsOf(services.db, run);
  const verdict = canMove(run.status, "applyQueued")
    ? await judge(services, await describeRun(services, run, deployment, confirmer, stored))
    : NOT_JUDGED;
  const reviews = stored.map((review) => ({
    ...pick(review, ["id", "kind", "comment", "author"]),
    createdAt: review.createdAt.toISOString(),
  }));
  // A destroy shows no findings or budgets, because its spec is about to go.
  return { ...verdict, ...(run.kind === "destroy" && { findings: [], budgets: [] }), reviews };
}
