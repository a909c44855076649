import type { DeploymentView } from "@/lib/provisioning/deployments/get-deployment";

export interface DialogProps {
  deployment: DeploymentView;
  onClose(): void;
}
