import { setTimeout as sleep } from "node:timers/promises";
import { cloudError, ONCE, onCloudCode, pathSafe } from "../calls";
import type { Progress, ResourceToDelete } from "../writer";
import { taskOf } from "./ack-controls";
import type { AlibabaApi } from "./api";
import { sdks } from "./sdks";

const POLL_MS = 5000;
const WAIT_MINUTES = 20;

function isInstalled(api: AlibabaApi, clusterId: string, name: string): Promise<boolean> {
  return api
    .call(sdks.cs, (cs) => cs.getClusterAddonInstance(clusterId, name))
    .then(() => true, onCloudCode(["AddonNotFound", "ErrorClusterNotFound"], false));
}

/** Default addons and those without an `Uninstall` action stay installed, as the provider intends. */
async function mayUninstall(api: AlibabaApi, clusterId: string, name: string): Promise<boolean> {
  const request = new sdks.cs.DescribeAddonRequest({ clusterId });
  const { installByDefault, supportedActions = [] } =
    (await api.call(sdks.cs, (cs) => cs.describeAddon(name, request))) ?? {};
  return !installByDefault && supportedActions.includes("Uninstall");
}

/** The provider never uninstalls an addon, because it looks for `Uninstall` in a list that it never loads. */
export async function uninstallAddon(
  api: AlibabaApi,
  { id, inputs }: ResourceToDelete,
  { signal, log, begin }: Progress,
): Promise<void> {
  const [clusterId = "", name = ""] = id.split(":").map(pathSafe);
  if (!(await isInstalled(api, clusterId, name))) return;
  if (!(await mayUninstall(api, clusterId, name))) {
    log(`ACK needs the addon ${name} or installs it by default, so it stays installed.`);
    return;
  }

  await begin();
  log(`Uninstalling the addon ${name}…`);
  const cleanupCloudResources = inputs.cleanupCloudResources === true;
  const request = new sdks.cs.UnInstallClusterAddonsRequest({
    addons: [new sdks.cs.UnInstallClusterAddonsRequestAddons({ name, cleanupCloudResources })],
  });
  const { taskId = "" } =
    (await api.call(sdks.cs, (cs) => cs.unInstallClusterAddons(clusterId, request), ONCE)) ?? {};
  const deadline = Date.now() + WAIT_MINUTES * 60_000;
  let task = await taskOf(api, taskId);
  while (task.state === "running" && Date.now() < deadline) {
    await sleep(POLL_MS, undefined, { signal });
    task = await taskOf(api, taskId);
  }
  if (task.state === "succeeded") return;
  const cause = task.state === "running" ? `It still runs after ${WAIT_MINUTES} minutes.` : task.message;
  throw cloudError({
    code: "AddonNotUninstalled",
    message: `The task ${taskId} did not uninstall ${name}. ${cause}`,
  });
}
