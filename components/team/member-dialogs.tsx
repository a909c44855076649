import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useAction } from "@/components/data/use-action";
import { closeDialog } from "@/components/data/use-search-param";
import { useTyped } from "@/components/data/use-typed";
import { useViewer } from "@/components/data/viewer";
import { enterTeam } from "@/components/shell/team-change";
import { ShownOnce } from "@/components/ui/copy";
import { FormDialog } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/labelled";
import { Notice, ProblemText } from "@/components/ui/notice";
import type { Role } from "@/lib/identity/core/role-names";
import type { Mailed } from "@/lib/identity/notifications/mail";
import type { MemberView } from "@/lib/identity/teams/members";
import { RoleField } from "./role-field";

interface Props {
  member: MemberView;
}

function SentLink({ help, link, mailed, mailProblem }: Mailed & { help: string; link: string }): ReactNode {
  const t = useTranslations("members");
  return (
    <>
      {mailed && <Notice tone="good" title={t("mailed")} />}
      {mailProblem && (
        <Notice tone="warn" title={t("notMailed")}>
          <ProblemText problem={mailProblem} />
        </Notice>
      )}
      <ShownOnce help={help} secret={link} />
    </>
  );
}

export function InviteDialog(): ReactNode {
  const t = useTranslations("members");
  const action = useAction("invite");
  const { values, set, field } = useTyped<{ email: string; role: Role }>(
    { email: "", role: "operator" },
    action,
  );
  const result = action.data && <SentLink help={t("invited", { email: values.email })} {...action.data} />;
  return (
    <FormDialog title={t("invite")} submit={t("createLink")} {...{ action, result }} input={values}>
      <TextField label={t("email")} inputMode="email" autoComplete="off" {...field("email")} />
      <RoleField value={values.role} onChange={(role) => set({ role })} />
    </FormDialog>
  );
}

export function RoleDialog({ member }: Props): ReactNode {
  const t = useTranslations("members");
  const own = useViewer().userId === member.id;
  const action = useAction("changeRole", own ? () => location.assign("/team") : closeDialog);
  const [role, setRole] = useState(member.role);
  return (
    <FormDialog title={member.name} submit={t("save")} action={action} input={{ userId: member.id, role }}>
      <RoleField value={role} onChange={setRole} />
      {member.provider && <p className="text-dim">{t("stopsFollowing")}</p>}
    </FormDialog>
  );
}

export function ResetDialog({ member: { id, name } }: Props): ReactNode {
  const t = useTranslations("members");
  const action = useAction("issuePasswordReset");
  const result = action.data && <SentLink help={t("resetHelp", { name })} {...action.data} />;
  return (
    <FormDialog title={t("reset")} submit={t("createLink")} {...{ action, result }} input={id}>
      <p>{t("resetHelp", { name })}</p>
    </FormDialog>
  );
}

export function TeamDialog({ fresh }: { fresh: boolean }): ReactNode {
  const t = useTranslations("members");
  const { teamName } = useViewer();
  const add = useAction("addTeam", ({ teamId }) => enterTeam(teamId));
  const rename = useAction("renameTeam", () => location.assign("/team"));
  const action = fresh ? add : rename;
  const { values, field } = useTyped({ name: fresh ? "" : teamName }, action);
  return (
    <FormDialog title={t(fresh ? "newTeam" : "rename")} submit={t("save")} action={action} input={values}>
      <TextField label={t("teamName")} help={fresh ? t("newTeamHelp") : undefined} {...field("name")} />
    </FormDialog>
  );
}
