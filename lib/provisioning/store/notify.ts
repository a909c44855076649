import { eq } from "drizzle-orm";
import type { Services } from "@/lib/identity/core/context";
import { type Announcement, notify } from "@/lib/identity/notifications/notify";
import { accounts } from "@/lib/identity/tables";
import { found } from "@/lib/platform/errors";
import { deployments } from "../tables";

type Notice = Pick<Announcement, "kind"> & Partial<Pick<Announcement, "params" | "path" | "audience">>;

/** Announces what happened to a deployment: by default, to its owner and the admins, with a link to its page. */
export async function notifyAbout(services: Services, deploymentId: string, notice: Notice): Promise<void> {
  const [about] = await services.db
    .select()
    .from(deployments)
    .innerJoin(accounts, eq(accounts.id, deployments.accountId))
    .where(eq(deployments.id, deploymentId));
  const { teamId, name, createdBy } = found(about).deployments;
  const { sandbox, sample } = found(about).accounts;
  // Nobody should be woken by made-up history.
  if (sample === "building") return;
  const audience: Announcement["audience"] = { people: [createdBy], role: "admin" };
  const usual = { teamId, sandbox, audience, path: `/deployments/${deploymentId}` };
  await notify(services, { ...usual, ...notice, params: { ...notice.params, name } });
}
