import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { issueAt, useAction } from "@/components/data/use-action";
import { ButtonLink } from "@/components/ui/button";
import { Dialog, FormDialog } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/labelled";
import { Notice } from "@/components/ui/notice";
import type { InputOf } from "@/lib/entry/api/calls";
import { OtherIssues } from "./issue-list";
import { LockFields } from "./lock-fields";

export function SaveTemplateDialog({
  proposal,
  onClose,
}: {
  proposal: InputOf<"assess">;
  onClose(): void;
}): ReactNode {
  const t = useTranslations("templates");
  const action = useAction("saveTemplate");
  const [name, setName] = useState("");
  const [openFields, setOpenFields] = useState<string[]>();
  if (action.isSuccess) {
    return (
      <Dialog title={t("save")} onClose={onClose}>
        <Notice
          tone="good"
          title={t("saved", { name })}
          action={
            <ButtonLink small href="/new">
              {t("see")}
            </ButtonLink>
          }
        />
      </Dialog>
    );
  }
  return (
    <FormDialog
      title={t("save")}
      submit={t("submit")}
      {...{ action, onClose }}
      onSubmit={() => action.mutate({ ...proposal, name, openFields })}
    >
      <TextField
        label={t("name")}
        help={t("help")}
        value={name}
        issue={issueAt(action.error, "name")}
        onChange={(event) => setName(event.target.value)}
      />
      <LockFields proposal={proposal} open={openFields} onChange={setOpenFields} />
      <OtherIssues error={action.error} shown={["name"]} />
    </FormDialog>
  );
}
