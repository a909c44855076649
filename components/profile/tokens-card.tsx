import { Plus } from "lucide-react";
import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ConfirmButton } from "@/components/actions/confirm-dialog";
import { useAction } from "@/components/data/use-action";
import { useRead } from "@/components/data/use-read";
import { useDialog } from "@/components/data/use-search-param";
import { useTyped } from "@/components/data/use-typed";
import { useViewer } from "@/components/data/viewer";
import { Button } from "@/components/ui/button";
import { CheckList } from "@/components/ui/check-list";
import { ShownOnce } from "@/components/ui/copy";
import { FormDialog } from "@/components/ui/dialog";
import { Ago, Moment } from "@/components/ui/figures";
import { TextField } from "@/components/ui/labelled";
import { ListCard } from "@/components/ui/list-card";
import { can, type Scope, SCOPES } from "@/lib/identity/core/roles";

function TokenDialog({ onClose }: { onClose(): void }): ReactNode {
  const t = useTranslations("profile");
  const { role } = useViewer();
  const action = useAction("createToken");
  const { values, set, text } = useTyped<{ name: string; days: string; scopes: Scope[] }>(
    { name: "", days: "30", scopes: [] },
    action,
  );
  const scopes = SCOPES.filter((scope) => scope !== "read" && can(role, scope));
  const result = action.data && <ShownOnce help={t("tokenShown")} secret={action.data.secret} />;
  return (
    <FormDialog title={t("newToken")} submit={t("create")} {...{ action, result, onClose }} input={values}>
      <TextField label={t("tokenName")} {...text("name")} />
      <TextField label={t("days")} inputMode="numeric" {...text("days")} />
      <CheckList
        label={t("scope")}
        help={t("scopeHelp")}
        options={scopes.map((scope) => [scope, t(`scopes.${scope}`)])}
        values={values.scopes}
        onChange={(scopes) => set({ scopes })}
      />
    </FormDialog>
  );
}

export function TokensCard(): ReactNode {
  const t = useTranslations("profile");
  const format = useFormatter();
  const query = useRead("listTokens", null);
  const [dialog, setDialog, onClose] = useDialog();
  return (
    <>
      <ListCard
        title={t("tokens")}
        query={query}
        empty={t("noTokens")}
        columns={[t("tokenName"), t("scope"), t("expires"), t("used")]}
        aside={
          <Button small icon={Plus} onClick={() => setDialog("token")}>
            {t("newToken")}
          </Button>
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
      {dialog === "token" && <TokenDialog onClose={onClose} />}
    </>
  );
}
