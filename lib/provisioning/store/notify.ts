import { eq } from "drizzle-orm";
import type { Services } from "@/lib/identity/core/context";
import { type Announcement, notify } from "@/lib/identity/notifications/notify";
import { accounts } from "@/lib/identity/tables";
import { found } from "@/lib/platform/errors";
import { deployments } from "../tables";

/** Announces what happened to a deployment: by default, to its owner and the admins. */
export async function notifyAbout(
  services: Services,
  { deploymentId, ...notice }: Omit<Announcement, "sandbox"> & { deploymentId: string },
): Promise<void> {
  const [about] = await services.db
    .select({
      name: deployments.name,
      ownerId: deployments.createdBy,
      sandbox: accounts.sandbox,
      sample: accounts.sample,
    })
    .from(deployments)
    .innerJoin(accounts, eq(accounts.id, deployments.accountId))
    .where(eq(deployments.id, deploymentId));
  const { name, ownerId, sandbox, sample } = found(about);
  // Nobody should be woken by made-up history.
  if (sample === "building") return;
  const audience: Announcement["audience"] = { people: [ownerId], role: "admin" };
  await notify(services, { audience, ...notice, sandbox, params: { ...notice.params, name } });
}
