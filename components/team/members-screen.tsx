"use client";

import { Ellipsis, KeyRound, Pencil, UserMinus, UserPlus } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ActionButton } from "@/components/actions/action-button";
import type { SsoChoice } from "@/components/auth/sso-buttons";
import { useRead } from "@/components/data/use-read";
import { useFilters } from "@/components/data/use-search-param";
import { useDenial, useViewer } from "@/components/data/viewer";
import { SectionHeader } from "@/components/shell/section-header";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Moment } from "@/components/ui/figures";
import { ListCard } from "@/components/ui/list-card";
import { Menu, MenuItem } from "@/components/ui/menu";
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
  const [{ dialog, member: memberId }, setFilters] = useFilters();
  const open = (dialog?: string, member?: string) => (): void => setFilters({ dialog, member });
  const onClose = open();
  const member = query.data?.find(({ id }) => id === memberId);
  const oneAdmin = query.data?.filter(({ role }) => role === "admin").length === 1;
  return (
    <>
      <SectionHeader page="members">
        <Button blocked={denial} onClick={open("team")}>
          {t("newTeam")}
        </Button>
        <Button blocked={denial} onClick={open("rename")}>
          {t("rename")}
        </Button>
        <Button variant="primary" icon={UserPlus} blocked={denial} onClick={open("invite")}>
          {t("invite")}
        </Button>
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
                <Menu small variant="quiet" icon={Ellipsis} aria-label={t("actionsFor", { name })}>
                  <MenuItem icon={Pencil} blocked={denial ?? last} onSelect={open("role", id)}>
                    {t("changeRole")}
                  </MenuItem>
                  <MenuItem icon={KeyRound} blocked={denial} onSelect={open("reset", id)}>
                    {t("reset")}
                  </MenuItem>
                  <MenuItem
                    icon={UserMinus}
                    blocked={(id === userId ? undefined : denial) ?? last}
                    onSelect={open("remove", id)}
                  >
                    {t(id === userId ? "leave" : "remove")}
                  </MenuItem>
                </Menu>
              </td>
            </tr>
          );
        }}
      </ListCard>
      <Invitations denial={denial} />
      <GroupsCard providers={providers} />
      {dialog === "invite" && <InviteDialog onClose={onClose} />}
      {(dialog === "team" || dialog === "rename") && (
        <TeamDialog fresh={dialog === "team"} onClose={onClose} />
      )}
      {member && dialog === "role" && <RoleDialog {...{ member, onClose }} />}
      {member && dialog === "reset" && <ResetDialog {...{ member, onClose }} />}
      {member && dialog === "remove" && <RemoveMemberDialog {...{ member, onClose }} />}
    </>
  );
}
