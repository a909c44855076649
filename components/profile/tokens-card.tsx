import { Plus } from "lucide-react";
import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useAccountNames } from "@/components/accounts/account-limit";
import { ConfirmButton } from "@/components/actions/confirm-dialog";
import { useRead } from "@/components/data/use-read";
import { Badge } from "@/components/ui/badge";
import { DialogButton } from "@/components/ui/dialog";
import { Ago, Moment } from "@/components/ui/figures";
import { ListCard } from "@/components/ui/list-card";
import type { TokenView } from "@/lib/identity/auth/tokens";
import type { Role } from "@/lib/identity/core/role-names";
import { TokenDialog } from "./token-dialog";

/** Lists the person's own tokens, or with `team` those that belong to the team. */
export function TokensCard({ team = false, denial }: { team?: boolean; denial?: string }): ReactNode {
  const t = useTranslations("profile");
  const roles = useTranslations("members.roles");
  const format = useFormatter();
  const query = useRead(team ? "listTeamTokens" : "listTokens", denial ? undefined : null);
  const accountNames = useAccountNames();
  const listed = (words: string[]): string => format.list(words, { style: "narrow" });
  return (
    <ListCard<TokenView & { role?: Role }>
      title={t(team ? "teamTokens" : "tokens")}
      {...{ query, denial }}
      empty={t(team ? "noTeamTokens" : "noTokens")}
      columns={[t("tokenName"), t("scope"), t("accounts"), t("expires"), t("used")]}
      aside={
        <DialogButton small icon={Plus} blocked={denial} name="token" dialog={<TokenDialog team={team} />}>
          {t("newToken")}
        </DialogButton>
      }
    >
      {({ id, name, role, scopes, accountIds, expiresAt, usedAt }) => (
        <tr key={id}>
          <td>
            {name} {role && <Badge>{roles(role)}</Badge>}
          </td>
          <td className="text-dim">{listed(scopes.map((scope) => t(`scopes.${scope}`)))}</td>
          <td className="text-dim">{accountIds ? listed(accountNames(accountIds)) : t("allAccounts")}</td>
          <td>
            <Moment time={expiresAt} />
          </td>
          <td className="text-dim">{usedAt && <Ago time={usedAt} />}</td>
          <td className="w-0">
            <ConfirmButton
              title={name}
              submit={t("revoke")}
              help={t("revokeHelp")}
              operation={team ? "revokeTeamToken" : "revokeToken"}
              input={id}
            />
          </td>
        </tr>
      )}
    </ListCard>
  );
}
