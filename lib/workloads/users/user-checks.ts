import type { Scheduler } from "@/lib/clouds/controls";
import { invalid } from "@/lib/platform/errors";

// The cluster's own list is asked first, so that nothing depends on the code with which E-HPC refuses.

async function hasUser(scheduler: Scheduler, name: string): Promise<boolean> {
  return (await scheduler.users()).some((user) => user.name === name);
}

export async function requireUser(scheduler: Scheduler, name: string, path: string): Promise<void> {
  if (!(await hasUser(scheduler, name))) throw invalid([{ path, code: "noSuchUser", params: { name } }]);
}

/** Every cluster has `root`, though its list leaves it out. */
export async function requireNewUser(scheduler: Scheduler, name: string): Promise<void> {
  if (name === "root" || (await hasUser(scheduler, name)))
    throw invalid([{ path: "name", code: "userExists", params: { name } }]);
}
