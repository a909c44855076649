import { uniq } from "es-toolkit";
import * as z from "zod";
import { operation } from "@/lib/identity/core/operation";
import { AppError, ifRefused, type Problem } from "@/lib/platform/errors";
import { transferDeployment } from "../deployments/ownership";
import { requestDriftCheck } from "../drift/drift";
import { extendExpiry, setProtection } from "./lifetime";

const BULK_ACTIONS = ["extend", "protect", "unprotect", "checkDrift", "transfer"] as const;

interface BulkOutcome {
  refused: { deploymentId: string; problem: Problem }[];
  /** A required expiry let these deployments be extended by less than a week. */
  shortened: { deploymentId: string; expiresAt: string }[];
}

export const changeDeployments = operation({
  route: "POST /deployment-changes",
  summary: "Extend, protect, check or hand over many deployments. Each is judged by itself",
  permission: "deploy",
  // Each change is an operation of its own, with its own relation.
  relation: "none",
  input: z
    .object({
      deploymentIds: z.array(z.string().max(100)).min(1).max(500),
      action: z.enum(BULK_ACTIONS),
      ownerId: z.string().optional().describe("For a transfer"),
    })
    .refine(({ action, ownerId }) => action !== "transfer" || ownerId, {
      path: ["ownerId"],
      error: "required",
    }),
  async run(ctx, { deploymentIds, action, ownerId = "" }): Promise<BulkOutcome> {
    const { refused, shortened }: BulkOutcome = { refused: [], shortened: [] };
    for (const deploymentId of uniq(deploymentIds)) {
      const change = {
        async extend() {
          const { expiresAt, ...extension } = await extendExpiry(ctx, deploymentId);
          if (!expiresAt) throw new AppError("noExpiry");
          if (extension.shortened) shortened.push({ deploymentId, expiresAt });
        },
        protect: () => setProtection(ctx, { deploymentId, protect: true }),
        unprotect: () => setProtection(ctx, { deploymentId, protect: false }),
        checkDrift: () => requestDriftCheck(ctx, deploymentId),
        transfer: () => transferDeployment(ctx, { deploymentId, ownerId }),
      }[action];
      const problem = await change().catch(ifRefused((reason) => reason));
      if (problem) refused.push({ deploymentId, problem });
    }
    return { refused, shortened };
  },
});
