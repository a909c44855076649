import { Plus } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ActionButton } from "@/components/actions/action-button";
import type { SsoChoice } from "@/components/auth/sso-buttons";
import { useAction } from "@/components/data/use-action";
import { useRead } from "@/components/data/use-read";
import { closeDialog } from "@/components/data/use-search-param";
import { useTyped } from "@/components/data/use-typed";
import { useDenial } from "@/components/data/viewer";
import { DialogButton, FormDialog } from "@/components/ui/dialog";
import { SelectField, TextField } from "@/components/ui/labelled";
import { ListCard } from "@/components/ui/list-card";
import type { Role, SsoProvider } from "@/lib/identity/core/role-names";
import { RoleField } from "./role-field";

function GroupDialog({ providers }: { providers: SsoChoice[] }): ReactNode {
  const t = useTranslations("members");
  const action = useAction("saveGroupMapping", closeDialog);
  const { values, set, field } = useTyped<{ provider: SsoProvider; name: string; role: Role }>(
    { provider: providers[0]?.id ?? "oidc", name: "", role: "operator" },
    action,
  );
  return (
    <FormDialog title={t("addGroup")} submit={t("save")} action={action} input={values}>
      <SelectField
        label={t("provider")}
        options={providers.map(({ id, name }) => [id, name])}
        {...field("provider")}
      />
      <TextField
        label={t("group")}
        help={t("groupHelp", { provider: values.provider ?? "" })}
        {...field("name")}
      />
      <RoleField value={values.role} onChange={(role) => set({ role })} />
    </FormDialog>
  );
}

export function GroupsCard({ providers }: { providers: SsoChoice[] }): ReactNode {
  const t = useTranslations("members");
  const denial = useDenial("manageTeam");
  const query = useRead("listGroupMappings", denial ? undefined : null);
  const missing = providers.length === 0 ? t("noProvider") : undefined;
  return (
    <>
      <ListCard
        title={t("groups")}
        {...{ query, denial }}
        empty={missing ?? t("noGroups")}
        columns={[t("group"), t("provider"), t("role")]}
        aside={
          <DialogButton
            small
            icon={Plus}
            blocked={denial ?? missing}
            name="group"
            dialog={<GroupDialog providers={providers} />}
          >
            {t("addGroup")}
          </DialogButton>
        }
      >
        {({ id, name, provider, role }) => (
          <tr key={id}>
            <td>{name}</td>
            <td>{providers.find((one) => one.id === provider)?.name ?? provider}</td>
            <td>{t(`roles.${role}`)}</td>
            <td className="w-0">
              <ActionButton small operation="removeGroupMapping" input={id}>
                {t("remove")}
              </ActionButton>
            </td>
          </tr>
        )}
      </ListCard>
    </>
  );
}
