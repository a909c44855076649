import { type WritableControls, WRITER } from "@/lib/clouds/writer";
import { accessTo } from "@/lib/identity/accounts/access";
import type { Services } from "@/lib/identity/core/context";
import type { Deployment } from "@/lib/provisioning/tables";
import { type OpenWorkload, openWorkload } from "../store/open-workload";

export interface WritableWorkload extends OpenWorkload {
  controls: WritableControls;
}

export async function openForWriting(
  services: Services,
  deployment: Deployment,
): Promise<WritableWorkload | undefined> {
  const workload = await openWorkload(services, deployment);
  if (!workload) return undefined;
  const writer = services.clouds[WRITER](accessTo(services.vault, workload.account), deployment.region);
  return { ...workload, controls: writer.controls(workload.plan.source) };
}
