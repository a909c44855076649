import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useAction } from "@/components/data/use-action";
import { useTyped } from "@/components/data/use-typed";
import { ButtonLink } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/labelled";
import { Notice } from "@/components/ui/notice";
import type { InputOf } from "@/lib/entry/api/calls";
import { LimitFields, limitsOf, type TypedLimit } from "./limit-fields";
import { LockFields } from "./lock-fields";

export function SaveTemplateDialog({ proposal }: { proposal: InputOf<"assess"> }): ReactNode {
  const t = useTranslations("templates");
  const action = useAction("saveTemplate");
  const { values, set, field } = useTyped<{ name: string; openFields?: string[]; limits: TypedLimit[] }>(
    { name: "", limits: [] },
    action,
  );
  const result = action.isSuccess && (
    <Notice
      tone="good"
      title={t("saved", { name: values.name })}
      action={
        <ButtonLink small href="/new">
          {t("see")}
        </ButtonLink>
      }
    />
  );
  return (
    <FormDialog
      shown={["name"]}
      title={t("save")}
      submit={t("submit")}
      {...{ action, result }}
      input={{ ...proposal, ...values, limits: values.openFields && limitsOf(values.limits) }}
    >
      <TextField label={t("name")} help={t("help")} {...field("name")} />
      <LockFields
        proposal={proposal}
        open={values.openFields}
        onChange={(openFields) => set({ openFields })}
      />
      {values.openFields && (
        <LimitFields proposal={proposal} limits={values.limits} onChange={(limits) => set({ limits })} />
      )}
    </FormDialog>
  );
}
