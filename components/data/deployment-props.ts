import type { DeploymentView } from "@/lib/provisioning/deployments/get-deployment";

export interface DeploymentProps {
  deployment: DeploymentView;
}
