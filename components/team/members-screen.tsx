"use client";

import { KeyRound, Pencil, UserMinus, UserPlus } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ActionButton } from "@/components/actions/action-button";
import type { SsoChoice } from "@/components/auth/sso-buttons";
import { useRead } from "@/components/data/use-read";
import { openDialog, useDialog } from "@/components/data/use-search-param";
import { useDenial, useViewer } from "@/components/data/viewer";
import { SectionHeader } from "@/components/shell/section-header";
import { Badge } from "@/components/ui/badge";
import { DialogButton } from "@/components/ui/dialog";
import { Moment } from "@/components/ui/figures";
import { ListCard } from "@/components/ui/list-card";
import { MenuItem, RowMenu } from "@/components/ui/menu";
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
  const [dialog, memberId] = useDialog()?.split(":") ?? [];
  const member = query.data?.find(({ id }) => id === memberId);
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
        {({ id, name, email, role, provider }) => {
          const last = oneAdmin && role === "admin" ? errors("lastAdmin") : undefined;
          return (
            <tr key={id}>
              <td>{name}</td>
              <td>{email}</td>
              <td>
                {t(`roles.${role}`)} {provider && <Badge>{t("byGroup")}</Badge>}
              </td>
              <td className="w-0">
                <RowMenu label={t("actionsFor", { name })}>
                  <MenuItem icon={Pencil} blocked={denial ?? last} onSelect={() => openDialog(`role:${id}`)}>
                    {t("changeRole")}
                  </MenuItem>
                  <MenuItem icon={KeyRound} blocked={denial} onSelect={() => openDialog(`reset:${id}`)}>
                    {t("reset")}
                  </MenuItem>
                  <MenuItem
                    icon={UserMinus}
                    blocked={(id === userId ? undefined : denial) ?? last}
                    onSelect={() => openDialog(`remove:${id}`)}
                  >
                    {t(id === userId ? "leave" : "remove")}
                  </MenuItem>
                </RowMenu>
              </td>
            </tr>
          );
        }}
      </ListCard>
      <Invitations denial={denial} />
      <GroupsCard providers={providers} />
      {member && dialog === "role" && <RoleDialog member={member} />}
      {member && dialog === "reset" && <ResetDialog member={member} />}
      {member && dialog === "remove" && <RemoveMemberDialog member={member} />}
    </>
  );
}
