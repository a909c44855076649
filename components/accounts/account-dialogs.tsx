import { pickBy } from "es-toolkit";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { problemOf } from "@/components/data/call";
import { useAction } from "@/components/data/use-action";
import { closeDialog, openDialog } from "@/components/data/use-search-param";
import { useTyped } from "@/components/data/use-typed";
import { Fields } from "@/components/form/fields";
import { FormContext } from "@/components/form/form-state";
import { FormDialog } from "@/components/ui/dialog";
import { Labelled, TextField } from "@/components/ui/labelled";
import { RadioCards } from "@/components/ui/radio-cards";
import { CLOUD_IDS, CLOUD_PROFILES, DEFAULT_CLOUD } from "@/lib/clouds/registry";
import type { InputOf } from "@/lib/entry/api/calls";
import type { AccountView } from "@/lib/identity/accounts/list-accounts";
import type { JsonObject } from "@/lib/platform/json";
import { type Field, isVisible } from "@/lib/spec/field";
import { scopeInside } from "@/lib/spec/read";
import { Permissions } from "./permissions";

interface CredentialsProps {
  fields: Record<string, Field>;
  values: JsonObject;
  error: Error | null;
  onChange(values: JsonObject): void;
}

function Credentials({ error, ...props }: CredentialsProps): ReactNode {
  return (
    <FormContext value={{ issues: (error && problemOf(error).issues) ?? [] }}>
      <Fields {...props} scope={scopeInside(props.fields, props.values, {})} />
    </FormContext>
  );
}

/** What was typed into a field that has since been hidden, such as a key, stays in the browser. */
function shownValues(fields: Record<string, Field>, values: JsonObject): JsonObject {
  const scope = scopeInside(fields, values, {});
  return pickBy(values, (_value, name) => Boolean(fields[name] && isVisible(fields[name], scope)));
}

export function AddAccountDialog(): ReactNode {
  const t = useTranslations("accounts");
  const action = useAction("addAccount", ({ accountId }) => openDialog(`readiness:${accountId}`));
  const blank = { name: "", cloud: DEFAULT_CLOUD, credentials: {} };
  const { values: form, set, field } = useTyped<InputOf<"addAccount">>(blank, action);
  const fields = CLOUD_PROFILES[form.cloud].credentialFields(form.credentials);
  const input = { ...form, credentials: shownValues(fields, form.credentials) };
  return (
    <FormDialog title={t("add")} submit={t("checkAndSave")} {...{ action, input }}>
      <TextField label={t("name")} {...field("name")} />
      <Labelled label={t("cloud")}>
        {(control) => (
          <RadioCards
            options={CLOUD_IDS.map((value) => ({ value, label: t(`clouds.${value}`) }))}
            value={form.cloud}
            onChange={(cloud) => set({ cloud, credentials: {} })}
            control={control}
          />
        )}
      </Labelled>
      <Credentials
        fields={fields}
        values={form.credentials}
        error={action.error}
        onChange={(credentials) => set({ credentials })}
      />
      <Permissions cloud={form.cloud} />
    </FormDialog>
  );
}

export function ReplaceKeyDialog({
  account: { id, name, cloud, details },
}: {
  account: AccountView;
}): ReactNode {
  const t = useTranslations("accounts");
  const action = useAction("replaceAccountKey", closeDialog);
  const [credentials, setCredentials] = useState<JsonObject>({});
  const fields = Object.fromEntries(
    Object.entries(CLOUD_PROFILES[cloud].credentialFields(details)).filter(
      ([, field]) => field.change !== "replace",
    ),
  );
  return (
    <FormDialog
      title={t("replaceKeyOf", { name })}
      submit={t("checkAndSave")}
      action={action}
      input={{ accountId: id, credentials }}
    >
      <Credentials fields={fields} values={credentials} error={action.error} onChange={setCredentials} />
    </FormDialog>
  );
}
