"use client";

import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { issueAt, useAction } from "@/components/data/use-action";
import { useBlueprintTitle } from "@/components/data/use-blueprint";
import { useTyped } from "@/components/data/use-typed";
import { FormContext } from "@/components/form/form-state";
import { Picker } from "@/components/form/picker";
import { Button } from "@/components/ui/button";
import { Form } from "@/components/ui/form";
import { Labelled, TextField } from "@/components/ui/labelled";
import { ProblemNotice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import type { AccountView } from "@/lib/identity/accounts/list-accounts";
import { isSandbox, PlaceFields, placeIn } from "./place-fields";
import { type Loaded, WithBlueprint } from "./with-blueprint";

function ImportForm({ blueprintId, blueprint, accounts }: Loaded): ReactNode {
  const t = useTranslations();
  const action = useAction("planImport");
  const {
    values: form,
    set,
    field,
  } = useTyped({ ...placeIn(accounts[0], blueprint), resourceId: "", name: "", expiresInDays: "" }, action);
  const sandbox = isSandbox(accounts, form.accountId);
  return (
    <FormContext value={{ issues: [], where: { ...form, sandbox } }}>
      <Form
        className="grid max-w-3xl gap-4 panel p-4 sm:grid-cols-2"
        onSubmit={() =>
          action.mutate({ ...form, blueprintId, expiresInDays: form.expiresInDays.trim() || undefined })
        }
      >
        <PlaceFields
          {...{ blueprint, accounts }}
          where={form}
          issue={issueAt(action.error, "region")}
          onChange={(where) => set({ ...where, resourceId: "" })}
        />
        <Labelled
          label={t("importing.resource")}
          issue={issueAt(action.error, "resourceId")}
          help={sandbox ? t("importing.sandboxHelp") : undefined}
        >
          {(control) => (
            <Picker
              query={{ list: blueprint.adoption.list }}
              value={form.resourceId}
              onChange={(resourceId) => set({ resourceId })}
              control={control}
            />
          )}
        </Labelled>
        <TextField
          label={t("wizard.name")}
          help={t("importing.nameHelp")}
          autoComplete="off"
          {...field("name")}
        />
        <TextField
          label={t("wizard.expiresInDays")}
          help={t("wizard.expiryHelp")}
          optional
          inputMode="numeric"
          {...field("expiresInDays")}
        />
        <div className="col-span-full space-y-3 text-right">
          <div className="text-left">
            <ProblemNotice error={action.error} />
          </div>
          <Button type="submit" variant="primary" needs="deploy" busy={action.isPending || action.isSuccess}>
            {t("wizard.review")}
          </Button>
        </div>
      </Form>
    </FormContext>
  );
}

export function ImportScreen({
  blueprintId,
  accounts,
}: {
  blueprintId: string;
  accounts: AccountView[];
}): ReactNode {
  const t = useTranslations();
  const title = useBlueprintTitle(blueprintId);
  return (
    <>
      <PageHeader
        title={t("importing.title", { title })}
        detail={t("importing.detail")}
        back={{ href: `/new/${blueprintId}`, label: t("nav.newOf", { title }) }}
      />
      <WithBlueprint {...{ blueprintId, accounts }}>{(loaded) => <ImportForm {...loaded} />}</WithBlueprint>
    </>
  );
}
