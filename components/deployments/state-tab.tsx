import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ActionButton } from "@/components/actions/action-button";
import { download } from "@/components/data/download";
import { useAction } from "@/components/data/use-action";
import { useRead } from "@/components/data/use-read";
import { useDialog } from "@/components/data/use-search-param";
import { useTyped } from "@/components/data/use-typed";
import { useDenial } from "@/components/data/viewer";
import { ResourceTitle } from "@/components/runs/resource-title";
import { Button } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/dialog";
import { Moment } from "@/components/ui/figures";
import { TextField } from "@/components/ui/labelled";
import { ListCard } from "@/components/ui/list-card";
import { Notice } from "@/components/ui/notice";
import { mayHaveResources } from "@/lib/provisioning/core/deployment-status";
import type { DeploymentView } from "@/lib/provisioning/deployments/get-deployment";
import type { SnapshotView } from "@/lib/provisioning/snapshots/snapshots";
import type { DialogProps } from "@/components/data/dialog-props";
import { DriftCard } from "./drift-card";

function RestoreDialog({
  snapshot: { id, forgets },
  deployment: { name },
  onClose,
}: DialogProps & { snapshot: SnapshotView }): ReactNode {
  const t = useTranslations();
  const action = useAction("restoreSnapshot");
  const { values, text } = useTyped({ typedName: "" }, action);
  return (
    <FormDialog
      danger
      title={t("snapshots.restoreTitle")}
      submit={t("snapshots.restore")}
      {...{ action, onClose }}
      input={{ snapshotId: id, ...values }}
    >
      <p>{t("snapshots.restoreHelp")}</p>
      {forgets.length > 0 && (
        <Notice tone="bad" title={t("snapshots.forgets")}>
          {forgets.map((resource) => (
            <p key={resource.id}>
              <ResourceTitle resource={resource} /> {resource.id}
            </p>
          ))}
        </Notice>
      )}
      <TextField label={t("run.typeName", { name })} autoComplete="off" {...text("typedName")} />
    </FormDialog>
  );
}

export function StateTab({ deployment }: { deployment: DeploymentView }): ReactNode {
  const t = useTranslations("snapshots");
  const errors = useTranslations("errors");
  const denial = useDenial("manageTeam");
  const query = useRead("snapshots", denial ? undefined : deployment.id);
  const [dialog, setDialog, onClose] = useDialog();
  const chosen = query.data?.find(({ id }) => id === dialog);
  return (
    <div className="space-y-5">
      <DriftCard deployment={deployment} />
      <ListCard
        title={t("title")}
        {...{ query, denial }}
        empty={t("empty")}
        columns={[t("taken"), t("time"), t("resources")]}
      >
        {({ id, runNumber, moment, createdAt, resourceCount }) => (
          <tr key={id}>
            <td>{t("moment", { moment, number: runNumber ?? 0 })}</td>
            <td>
              <Moment time={createdAt} />
            </td>
            <td>{resourceCount}</td>
            <td className="w-0 space-x-2">
              <ActionButton
                small
                operation="downloadSnapshot"
                input={id}
                onDone={({ fileName, state }) => download(fileName, state)}
              >
                {t("download")}
              </ActionButton>
              <Button
                small
                blocked={mayHaveResources(deployment.status) ? undefined : errors("nothingToRestore")}
                onClick={() => setDialog(id)}
              >
                {t("restore")}
              </Button>
            </td>
          </tr>
        )}
      </ListCard>
      {chosen && <RestoreDialog snapshot={chosen} deployment={deployment} onClose={onClose} />}
    </div>
  );
}
