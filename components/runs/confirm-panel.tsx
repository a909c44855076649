import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ActionButton } from "@/components/actions/action-button";
import { useAction } from "@/components/data/use-action";
import { useTyped } from "@/components/data/use-typed";
import { useDenial } from "@/components/data/viewer";
import { Button, ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Form } from "@/components/ui/form";
import { CheckField, TextField } from "@/components/ui/labelled";
import { ProblemNotice } from "@/components/ui/notice";
import type { Plan } from "@/lib/engine/types";
import { isKeyOf } from "@/lib/platform/json";
import { isSameName } from "@/lib/provisioning/core/typed-name";
import { needsTypedName } from "@/lib/provisioning/core/plan";
import type { RunView } from "@/lib/provisioning/runs/get-run";

/** The rest of the page explains these, so the button needs only a few words. */
const HINTS = { guardrail: "blocked", needsApproval: "awaitsApproval", hasDependents: "dependents" } as const;

export function ConfirmPanel({ run, plan }: { run: RunView; plan: Plan }): ReactNode {
  const t = useTranslations("run");
  const denial = useDenial("edit");
  const confirm = useAction("confirmRun");
  const { values, field } = useTyped({ runId: run.id, typedName: "", endJobs: false }, confirm);
  const { id, name, account } = run.deployment;
  const risky = needsTypedName(plan);
  const errors = useTranslations("errors");
  const { blockers, jobs } = run.clearance;
  const jobsUnknown = blockers.some(({ code }) => code === "jobsUnknown");
  const blocker = blockers.find(
    ({ code }) => !values.endJobs || (code !== "jobsRunning" && code !== "jobsUnknown"),
  );
  const cannotApply = useDenial(values.endJobs ? "own" : run.relationToApply);
  const blocked =
    cannotApply ??
    (blocker &&
      (isKeyOf(HINTS, blocker.code) ? t(HINTS[blocker.code]) : errors(blocker.code, blocker.params))) ??
    (risky && !isSameName(values.typedName, name) ? t("typeName", { name }) : undefined);
  return (
    <Card title={t("confirm")}>
      <Form className="space-y-3" onSubmit={() => confirm.mutate(values)}>
        <p className="text-dim">
          {t(run.kind === "import" ? "confirmImport" : account.sandbox ? "confirmSandbox" : "confirmReal", {
            account: account.name,
          })}
        </p>
        {risky && <TextField label={t("typeName", { name })} autoComplete="off" {...field("typedName")} />}
        {(jobsUnknown || jobs.length > 0) && (
          <CheckField
            label={jobsUnknown ? t("endUnknownJobs") : t("endJobs", { count: jobs.length })}
            {...field("endJobs")}
          />
        )}
        <ProblemNotice error={confirm.error} />
        <div className="flex flex-wrap gap-2">
          <Button
            type="submit"
            variant={risky ? "danger" : "primary"}
            className="grow"
            blocked={blocked}
            busy={confirm.isPending || confirm.isSuccess}
          >
            {t("apply", { kind: run.kind })}
          </Button>
          {run.kind === "deploy" && (
            <ButtonLink href={`/deployments/${id}/edit?revision=${run.revision}`} blocked={denial}>
              {t("edit")}
            </ButtonLink>
          )}
          <ActionButton blocked={denial} operation="cancelRun" input={run.id}>
            {t("discard")}
          </ActionButton>
        </div>
        {(!risky || cannotApply || (blocker && !isKeyOf(HINTS, blocker.code))) && (
          <p className="text-xs text-dim empty:hidden">{blocked}</p>
        )}
      </Form>
    </Card>
  );
}
