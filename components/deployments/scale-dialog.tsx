import { cloneDeep } from "es-toolkit";
import { get, set } from "es-toolkit/compat";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { issueAt, useAction } from "@/components/data/use-action";
import { useBlueprint } from "@/components/data/use-blueprint";
import { FormDialog } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/labelled";
import { editRequest } from "@/lib/provisioning/deployments/edit-request";
import type { DeploymentProps } from "@/components/data/deployment-props";
import { useSizeLabel } from "./use-size-label";

export function ScaleDialog({ deployment: latest }: DeploymentProps): ReactNode {
  const t = useTranslations("scaling");
  const labelOf = useSizeLabel();
  const action = useAction("planDeployment");
  // The page goes on polling, and the edit must name the revision that it began from.
  const [deployment] = useState(latest);
  const { name, appliedRevision, scalable: sizes } = deployment;
  const { data: blueprint } = useBlueprint(deployment.blueprintId);
  const [spec, setSpec] = useState(deployment.spec);
  const issues = blueprint?.read(spec, deployment.spec).issues ?? [];
  const [until, setUntil] = useState("");
  const request = {
    ...editRequest({ deployment, revision: appliedRevision }, spec),
    until: new Date(until).toJSON() ?? undefined,
  };
  return (
    <FormDialog
      shown={["until", ...sizes.map(({ path }) => path)]}
      title={t("title", { name })}
      submit={t("submit")}
      action={action}
      input={request}
    >
      <div className="grid gap-4 sm:grid-cols-2">
        {sizes.map(({ path, of }) => (
          <TextField
            key={path}
            label={labelOf({ path, of })}
            inputMode="numeric"
            value={String(get(spec, path) ?? "")}
            issue={issues.find((issue) => issue.path === path) ?? issueAt(action.error, path)}
            onChange={(typed) => setSpec(set(cloneDeep(spec), path, typed))}
          />
        ))}
      </div>
      <TextField
        type="datetime-local"
        optional
        label={t("until")}
        help={t("untilHelp")}
        value={until}
        issue={issueAt(action.error, "until")}
        onChange={setUntil}
      />
    </FormDialog>
  );
}
