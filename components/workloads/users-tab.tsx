import { UserPlus } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { ConfirmDialog } from "@/components/actions/confirm-dialog";
import { useAction } from "@/components/data/use-action";
import { useRead } from "@/components/data/use-read";
import { useDialog } from "@/components/data/use-search-param";
import { useTyped } from "@/components/data/use-typed";
import { useDenial, useViewer } from "@/components/data/viewer";
import type { DialogProps } from "@/components/data/dialog-props";
import { Button } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/dialog";
import { CheckField, SelectField, TextField } from "@/components/ui/labelled";
import { ListCard } from "@/components/ui/list-card";
import type { DeploymentView } from "@/lib/provisioning/deployments/get-deployment";
import type { ClusterUserView } from "@/lib/workloads/users/cluster-users";
import { WithWorkload } from "./with-workload";

function MemberField({ value, onChange }: { value: string; onChange(memberId: string): void }): ReactNode {
  const t = useTranslations("clusterUsers");
  const members = useRead("listMembers", null).data ?? [];
  return (
    <SelectField
      label={t("member")}
      help={t("memberHelp")}
      options={[["", t("nobody")], ...members.map(({ id, name }) => [id, name] as const)]}
      {...{ value, onChange }}
    />
  );
}

function AddDialog({ deployment: { id }, linked, onClose }: DialogProps & { linked: boolean }): ReactNode {
  const t = useTranslations("clusterUsers");
  const action = useAction("addClusterUser", onClose);
  const { userId } = useViewer();
  const onlyOwn = useDenial("own");
  const { values, set, text } = useTyped(
    { deploymentId: id, name: "", password: "", sudo: false, memberId: linked ? "" : userId },
    action,
  );
  return (
    <FormDialog title={t("add")} submit={t("save")} {...{ action, onClose }} input={values}>
      <TextField label={t("name")} autoComplete="off" {...text("name")} />
      <TextField
        type="password"
        autoComplete="new-password"
        label={t("password")}
        help={t("passwordHelp")}
        {...text("password")}
      />
      {!onlyOwn && (
        <>
          <MemberField value={values.memberId} onChange={(memberId) => set({ memberId })} />
          <CheckField label={t("sudo")} checked={values.sudo} onChange={(sudo) => set({ sudo })} />
        </>
      )}
    </FormDialog>
  );
}

function LinkDialog({
  deployment: { id },
  user: { name, member },
  onClose,
}: DialogProps & { user: ClusterUserView }): ReactNode {
  const t = useTranslations("clusterUsers");
  const action = useAction("linkClusterUser", onClose);
  const [memberId, setMemberId] = useState(member?.id ?? "");
  return (
    <FormDialog
      title={name}
      submit={t("save")}
      {...{ action, onClose }}
      input={{ deploymentId: id, name, memberId: memberId || null }}
    >
      <MemberField value={memberId} onChange={setMemberId} />
    </FormDialog>
  );
}

export function UsersTab({ deployment }: { deployment: DeploymentView }): ReactNode {
  const t = useTranslations("clusterUsers");
  const errors = useTranslations("errors");
  const { userId } = useViewer();
  const query = useRead("listClusterUsers", deployment.id);
  const [dialog, open, onClose] = useDialog();
  const linked = query.data?.some(({ member }) => member?.id === userId) ?? false;

  return (
    <WithWorkload deployment={deployment}>
      {() => (
        <>
          <ListCard
            title={t("title")}
            query={query}
            empty={t("empty")}
            columns={[t("name"), t("member"), t("rights")]}
            aside={
              <Button
                small
                variant="primary"
                icon={UserPlus}
                needs={linked ? "own" : "use"}
                blocked={deployment.status === "ready" ? undefined : errors("notReady")}
                onClick={() => open("addUser")}
              >
                {t("add")}
              </Button>
            }
          >
            {(user) => (
              <tr key={user.name}>
                <td className="font-mono text-xs">{user.name}</td>
                <td>{user.member?.name ?? <span className="text-dim">{t("nobody")}</span>}</td>
                <td>{t(user.sudo ? "sudo" : "ordinary")}</td>
                <td className="w-0 space-x-2">
                  <Button small needs="manageTeam" onClick={() => open(`link:${user.name}`)}>
                    {t("link")}
                  </Button>
                  <Button
                    small
                    needs={user.member?.id === userId ? "use" : "own"}
                    onClick={() => open(`remove:${user.name}`)}
                  >
                    {t("remove")}
                  </Button>
                  {dialog === `link:${user.name}` && <LinkDialog {...{ deployment, user, onClose }} />}
                  {dialog === `remove:${user.name}` && (
                    <ConfirmDialog
                      title={user.name}
                      submit={t("remove")}
                      help={t("removeHelp")}
                      operation="removeClusterUser"
                      input={{ deploymentId: deployment.id, name: user.name }}
                      onClose={onClose}
                    />
                  )}
                </td>
              </tr>
            )}
          </ListCard>
          {dialog === "addUser" && <AddDialog {...{ deployment, linked, onClose }} />}
        </>
      )}
    </WithWorkload>
  );
}
