import { useFormatter, useMessages, useTranslations } from "next-intl";
import type { ComponentProps, ReactNode } from "react";
import { problemOf } from "@/components/data/call";
import { useTyped } from "@/components/data/use-typed";
import { FormDialog } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/labelled";
import { Notice, RuleIssues } from "@/components/ui/notice";
import { isKeyOf } from "@/lib/platform/json";

interface Consent {
  typedName?: string;
  requestApproval?: boolean;
}

interface Props<Input> extends ComponentProps<typeof FormDialog<Input>> {
  /** The deployment's name, if it has to be typed. */
  nameToType?: string;
}

/** The form of a node action. Where the gate wants an approval for it, the same form then asks for one. */
export function GatedDialog<Input extends Consent>({
  action,
  input,
  submit,
  nameToType: name,
  children,
  ...dialog
}: Props<Input> & { action: { variables: Input | undefined } }): ReactNode {
  const t = useTranslations();
  const format = useFormatter();
  const words = useMessages().approval.reasons;
  const { values, field } = useTyped({ typedName: "" }, action);
  const problem = action.error && problemOf(action.error);
  const needed = problem?.code === "needsApproval";
  const reasons = String(problem?.params?.reasons)
    .split(", ")
    .flatMap((reason) => (isKeyOf(words, reason) ? words[reason] : []));
  const requestApproval = needed || action.variables?.requestApproval;
  return (
    <FormDialog
      {...dialog}
      action={{ ...action, error: needed ? null : action.error }}
      submit={requestApproval ? t("approval.do.request") : submit}
      input={{ ...input, ...(name && values), requestApproval }}
    >
      {children}
      {name && (
        <TextField
          label={t("run.typeName", { name })}
          help={t("nodes.protectedHelp")}
          autoComplete="off"
          {...field("typedName")}
        />
      )}
      {needed && (
        <Notice tone="warn" title={t("nodes.requests.needed", { reasons: format.list(reasons) })}>
          <RuleIssues problem={problem} />
          <p>{t("nodes.requests.neededHelp")}</p>
        </Notice>
      )}
    </FormDialog>
  );
}
