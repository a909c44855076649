import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { AccountLimit } from "@/components/accounts/account-limit";
import { useAction } from "@/components/data/use-action";
import { useTyped } from "@/components/data/use-typed";
import { useViewer } from "@/components/data/viewer";
import { ShownOnce } from "@/components/ui/copy";
import { FormDialog } from "@/components/ui/dialog";
import { CheckList, SelectField, TextField } from "@/components/ui/labelled";
import { SERVICE_ROLES } from "@/lib/identity/core/role-names";
import { can, PIPELINE_SCOPES, type Scope, SCOPES } from "@/lib/identity/core/roles";

interface Typed {
  name: string;
  days: string;
  scopes: Scope[];
  accountIds: string[];
  role: (typeof SERVICE_ROLES)[number];
}

export function TokenDialog({ team }: { team: boolean }): ReactNode {
  const t = useTranslations("profile");
  const members = useTranslations("members");
  const { role } = useViewer();
  const action = useAction(team ? "createTeamToken" : "createToken");
  const { values, field } = useTyped<Typed>(
    { name: "", days: "30", scopes: [], accountIds: [], role: "operator" },
    action,
  );
  const scopes = (team ? PIPELINE_SCOPES : SCOPES).filter((scope) => scope !== "read" && can(role, scope));
  const result = action.data && <ShownOnce help={t("tokenShown")} secret={action.data.secret} />;
  return (
    <FormDialog title={t("newToken")} submit={t("create")} {...{ action, result }} input={values}>
      <TextField label={t("tokenName")} help={team ? t("teamTokenNameHelp") : undefined} {...field("name")} />
      {team && (
        <SelectField
          label={members("role")}
          help={t("teamTokenRoleHelp")}
          options={SERVICE_ROLES.map((one) => [one, members(`roles.${one}`)])}
          {...field("role")}
        />
      )}
      <TextField label={t("days")} inputMode="numeric" {...field("days")} />
      <CheckList
        label={t("scope")}
        help={t("scopeHelp")}
        options={scopes.map((scope) => [scope, t(`scopes.${scope}`)])}
        {...field("scopes")}
      />
      <AccountLimit help={t("accountsHelp")} {...field("accountIds")} />
    </FormDialog>
  );
}
