import { Plus } from "lucide-react";
import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ConfirmButton } from "@/components/actions/confirm-dialog";
import { useAction } from "@/components/data/use-action";
import { useRead } from "@/components/data/use-read";
import { useTyped } from "@/components/data/use-typed";
import { useViewer } from "@/components/data/viewer";
import { ShownOnce } from "@/components/ui/copy";
import { DialogButton, FormDialog } from "@/components/ui/dialog";
import { Ago, Moment } from "@/components/ui/figures";
import { CheckList, TextField } from "@/components/ui/labelled";
import { ListCard } from "@/components/ui/list-card";
import { can, type Scope, SCOPES } from "@/lib/identity/core/roles";

function TokenDialog(): ReactNode {
  const t = useTranslations("profile");
  const { role } = useViewer();
  const action = useAction("createToken");
  const { values, field } = useTyped<{ name: string; days: string; scopes: Scope[] }>(
    { name: "", days: "30", scopes: [] },
    action,
  );
  const scopes = SCOPES.filter((scope) => scope !== "read" && can(role, scope));
  const result = action.data && <ShownOnce help={t("tokenShown")} secret={action.data.secret} />;
  return (
    <FormDialog title={t("newToken")} submit={t("create")} {...{ action, result }} input={values}>
      <TextField label={t("tokenName")} {...field("name")} />
      <TextField label={t("days")} inputMode="numeric" {...field("days")} />
      <CheckList
        label={t("scope")}
        help={t("scopeHelp")}
        options={scopes.map((scope) => [scope, t(`scopes.${scope}`)])}
        {...field("scopes")}
      />
    </FormDialog>
  );
}

export function TokensCard(): ReactNode {
  const t = useTranslations("profile");
  const format = useFormatter();
  const query = useRead("listTokens", null);
  return (
    <>
      <ListCard
        title={t("tokens")}
        query={query}
        empty={t("noTokens")}
        columns={[t("tokenName"), t("scope"), t("expires"), t("used")]}
        aside={
          <DialogButton small icon={Plus} name="token" dialog={<TokenDialog />}>
            {t("newToken")}
          </DialogButton>
        }
      >
        {({ id, name, scopes, expiresAt, usedAt }) => (
          <tr key={id}>
            <td>{name}</td>
            <td className="text-dim">
              {format.list(
                scopes.map((scope) => t(`scopes.${scope}`)),
                { style: "narrow" },
              )}
            </td>
            <td>
              <Moment time={expiresAt} />
            </td>
            <td className="text-dim">{usedAt && <Ago time={usedAt} />}</td>
            <td className="w-0">
              <ConfirmButton
                title={name}
                submit={t("revoke")}
                help={t("revokeHelp")}
                operation="revokeToken"
                input={id}
              />
            </td>
          </tr>
        )}
      </ListCard>
    </>
  );
}
