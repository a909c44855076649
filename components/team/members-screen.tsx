"use client";

import { KeyRound, Pencil, UserMinus, UserPlus } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ActionButton } from "@/components/actions/action-button";
import type { SsoChoice } from "@/components/auth/sso-buttons";
import { useRead } from "@/components/data/use-read";
import { useDenial, useViewer } from "@/components/data/viewer";
import { TokensCard } from "@/components/profile/tokens-card";
import { SectionHeader } from "@/components/shell/section-header";
import { Badge } from "@/components/ui/badge";
import { DialogButton } from "@/components/ui/dialog";
import { Moment } from "@/components/ui/figures";
import { ListCard } from "@/components/ui/list-card";
import { RowMenu } from "@/components/ui/menu";
import { GroupsCard } from "./groups-card";
import { InviteDialog, ResetDialog, RoleDialog, TeamDialog } from "./member-dialogs";
import { RemoveMemberDialog } from "./remove-member-dialog";

function Invitations({ denial }: { denial?: string }): ReactNode {
  const t = useTranslations("members");
  const query = useRead("listInvitations", denial ? undefined : null);
  return (
    <ListCard
      title={t("invitations")}
      {...{ query, denial }}
      empty={t("noInvitations")}
      columns={[t("email"), t("role"), t("expires")]}
    >
      {({ id, email, role, expiresAt }) => (
        <tr key={id}>
          <td>{email}</td>
          <td>{t(`roles.${role}`)}</td>
          <td>
            <Moment time={expiresAt} />
          </td>
          <td className="w-0">
            <ActionButton small operation="revokeInvitation" input={id}>
              {t("revoke")}
            </ActionButton>
          </td>
        </tr>
      )}
    </ListCard>
  );
}

export function MembersScreen({ providers }: { providers: SsoChoice[] }): ReactNode {
  const t = useTranslations("members");
  const errors = useTranslations("errors");
  const { userId, teamName } = useViewer();
  const denial = useDenial("manageTeam");
  const query = useRead("listMembers", null);
  const oneAdmin = query.data?.filter(({ role }) => role === "admin").length === 1;
  return (
    <>
      <SectionHeader page="members">
        <DialogButton blocked={denial} name="team" dialog={<TeamDialog fresh />}>
          {t("newTeam")}
        </DialogButton>
        <DialogButton blocked={denial} name="rename" dialog={<TeamDialog fresh={false} />}>
          {t("rename")}
        </DialogButton>
        <DialogButton
          variant="primary"
          icon={UserPlus}
          blocked={denial}
          name="invite"
          dialog={<InviteDialog />}
        >
          {t("invite")}
        </DialogButton>
      </SectionHeader>
      <ListCard
        title={t("of", { team: teamName })}
        query={query}
        empty=""
        columns={[t("name"), t("email"), t("role")]}
      >
        {(member) => {
          const { id, name, email, role, provider } = member;
          const last = oneAdmin && role === "admin" ? errors("lastAdmin") : undefined;
          return (
            <tr key={id}>
              <td>{name}</td>
              <td>{email}</td>
              <td>
                {t(`roles.${role}`)} {provider && <Badge>{t("byGroup")}</Badge>}
              </td>
              <td className="w-0">
                <RowMenu
                  label={t("actionsFor", { name })}
                  dialogs={[
                    {
                      name: `role:${id}`,
                      icon: Pencil,
                      label: t("changeRole"),
                      blocked: denial ?? last,
                      dialog: <RoleDialog member={member} />,
                    },
                    {
                      name: `reset:${id}`,
                      icon: KeyRound,
                      label: t("reset"),
                      blocked: denial,
                      dialog: <ResetDialog member={member} />,
                    },
                    {
                      name: `remove:${id}`,
                      icon: UserMinus,
                      label: t(id === userId ? "leave" : "remove"),
                      blocked: (id === userId ? undefined : denial) ?? last,
                      dialog: <RemoveMemberDialog member={member} />,
                    },
                  ]}
                />
              </td>
            </tr>
          );
        }}
      </ListCard>
      <Invitations denial={denial} />
      <TokensCard team denial={denial} />
      <GroupsCard providers={providers} />
    </>
  );
}
