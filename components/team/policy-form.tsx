import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useAction } from "@/components/data/use-action";
import { useDenial } from "@/components/data/viewer";
import { Fields } from "@/components/form/fields";
import { FormContext } from "@/components/form/form-state";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Form } from "@/components/ui/form";
import { Notice, ProblemNotice } from "@/components/ui/notice";
import type { JsonObject } from "@/lib/platform/json";
import { approvalShape, guardrailShape, type Policy, POLICY_FIELDS } from "@/lib/provisioning/core/policy";
import { fieldsOf } from "@/lib/spec/field";
import { readFields } from "@/lib/spec/read";

export function PolicyForm({ initial }: { initial: Policy }): ReactNode {
  const t = useTranslations("policy");
  const denial = useDenial("manageTeam");
  const [basedOn, setBasedOn] = useState(initial);
  const [values, setValues] = useState<JsonObject>(initial);
  const action = useAction("savePolicy", (saved) => {
    setBasedOn(saved);
    setValues(saved);
  });
  const reading = readFields(POLICY_FIELDS, values);
  const scope = { spec: reading.values, siblings: reading.values };
  const issues = reading.issues.filter(({ code }) => code !== "required" || action.isError);
  return (
    <FormContext value={{ issues }}>
      {denial && <Notice tone="neutral">{denial}</Notice>}
      <Form className="max-w-3xl space-y-5" onSubmit={() => action.mutate({ ...values, basedOn })}>
        <fieldset disabled={Boolean(denial)} className="space-y-5">
          {(
            [
              ["approvals", approvalShape],
              ["guardrails", guardrailShape],
            ] as const
          ).map(([name, shape]) => (
            <Card key={name} title={t(name)}>
              <p className="text-dim">{t(`${name}Help`)}</p>
              <Fields fields={fieldsOf(shape)} {...{ values, scope }} onChange={setValues} />
            </Card>
          ))}
        </fieldset>
        <div className="sticky bottom-0 space-y-2 panel p-3">
          <ProblemNotice error={action.error} />
          <div className="flex items-center justify-end gap-3">
            <p role="status" className="text-dim">
              {action.isSuccess && basedOn === values && t("saved")}
            </p>
            <Button type="submit" variant="primary" blocked={denial} busy={action.isPending}>
              {t("save")}
            </Button>
          </div>
        </div>
      </Form>
    </FormContext>
  );
}
