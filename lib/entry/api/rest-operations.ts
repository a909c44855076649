import { omit } from "es-toolkit";
import * as z from "zod";
import { loadBlueprint } from "@/lib/blueprints/registry";
import { fixArguments, type ReadinessCheck } from "@/lib/clouds/readiness";
import type { RunEvent } from "@/lib/engine/types";
import { checkReadiness, ReadinessRequest } from "@/lib/identity/accounts/readiness";
import { isStillAllowed } from "@/lib/identity/auth/still-allowed";
import { operation } from "@/lib/identity/core/operation";
import { translatorFor } from "@/lib/identity/notifications/wording";
import { AlertsRequest, type AlertView, listAlerts } from "@/lib/monitoring/alerts/list-alerts";
import { AppError } from "@/lib/platform/errors";
import { JsonObjectInput } from "@/lib/platform/input";
import { type CursorPage, cursorPage, PageLimit } from "@/lib/platform/paging";
import { toDeployment } from "@/lib/provisioning/access/relations";
import { Until } from "@/lib/provisioning/core/scale-back";
import { requireApplicable } from "@/lib/provisioning/deployments/applicable";
import { editRequest } from "@/lib/provisioning/deployments/edit-request";
import { getEditable } from "@/lib/provisioning/deployments/get-deployment";
import { planDeployment } from "@/lib/provisioning/deployments/plan-deployment";
import { readEvents } from "@/lib/provisioning/runs/events";
import { untilIdle } from "@/lib/provisioning/runs/follow-run";
import { getRun, type RunView } from "@/lib/provisioning/runs/get-run";
import type { StartedRun } from "@/lib/provisioning/runs/start-run";

// Scripts get these in another form than pages do.

export const editDeployment = operation({
  route: "PATCH /deployments/{deploymentId}",
  summary: "Plan a change to the given top-level fields; null clears one",
  permission: "deploy",
  relation: toDeployment("edit"),
  input: z.object({
    deploymentId: z.string(),
    spec: JsonObjectInput,
    until: Until.optional(),
    basedOn: z
      .int32()
      .positive()
      .optional()
      .describe(
        "The revision that you read. What has been applied since is kept; changing the same field is a conflict",
      ),
  }),
  async run(ctx, { deploymentId, spec, basedOn, until }): Promise<StartedRun> {
    const editable = await getEditable(ctx, { id: deploymentId, revision: basedOn });
    const edited = { ...editable.spec, ...spec };
    const blueprint = await loadBlueprint(editable.deployment.blueprintId);
    requireApplicable(blueprint, edited, editable.spec, editable.running);
    // A script that names a revision knows of no later one.
    return planDeployment(ctx, { ...editRequest(omit(editable, ["replaces"]), edited), until });
  },
});

export const awaitRun = operation({
  route: "GET /runs/{runId}",
  summary: "Get a run with its plan, prices and clearance",
  permission: "read",
  input: z.object({
    runId: z.string(),
    wait: z.int().min(0).max(300).default(0).describe("Seconds to wait while a worker has the run"),
  }),
  async run(ctx, { runId, wait }): Promise<RunView> {
    if (wait) await untilIdle(ctx, runId, AbortSignal.timeout(wait * 1000));
    if (!(await isStillAllowed(ctx.db, ctx.actor))) throw new AppError("badToken");
    return getRun(ctx, runId);
  },
});

export const pageEvents = operation({
  route: "GET /runs/{runId}/events",
  summary: "Read a run's log. The last id seen is the cursor for what comes later",
  permission: "read",
  input: z.object({
    runId: z.string(),
    cursor: z
      .string()
      .regex(/^\d{1,9}$/)
      .default("0"),
    limit: PageLimit,
  }),
  async run(ctx, { runId, cursor, limit }): Promise<CursorPage<RunEvent & { id: string }>> {
    const events = await readEvents(ctx, { runId, after: Number(cursor), limit: limit + 1 });
    return cursorPage(
      events.map(({ seq, event }) => ({ id: String(seq), ...event })),
      limit,
    );
  },
});

export const pageAlerts = operation({
  route: "GET /alerts",
  summary: "List alerts",
  permission: "read",
  input: AlertsRequest.omit({ page: true }).extend({ limit: PageLimit }),
  async run(ctx, request): Promise<CursorPage<AlertView>> {
    const { items, pageCount } = await listAlerts(ctx, request);
    return { data: items, nextCursor: pageCount > 1 ? (items.at(-1)?.id ?? null) : null };
  },
});

export const describeReadiness = operation({
  route: "GET /accounts/{accountId}/readiness",
  summary: "Check what the cloud needs of an account before a run",
  permission: "read",
  input: ReadinessRequest,
  async run(ctx, request): Promise<(Pick<ReadinessCheck, "id" | "ok" | "link"> & { fix: string })[]> {
    const t = await translatorFor("en");
    return (await checkReadiness(ctx, request)).map((check) => {
      const { id, ok, remedy, link } = check;
      return {
        id,
        ok,
        fix: ok ? "" : `${t(`readiness.fixes.${remedy}`, fixArguments(check))} ${link}`,
        link,
      };
    });
  },
});
