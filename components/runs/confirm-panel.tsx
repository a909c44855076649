import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { issueAt, useAction } from "@/components/data/use-action";
import { useDenial } from "@/components/shell/viewer";
import { Button, ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { TextField } from "@/components/ui/labelled";
import { ProblemNotice } from "@/components/ui/notice";
import type { Plan } from "@/lib/engine/types";
import { isKeyOf } from "@/lib/platform/json";
import { isSameName } from "@/lib/provisioning/core/deployment-name";
import { needsTypedName } from "@/lib/provisioning/core/plan";
import type { RunView } from "@/lib/provisioning/runs/get-run";

/** The rest of the page explains these, so the button needs only a few words. */
const HINTS = { guardrail: "blocked", needsApproval: "awaitsApproval", hasDependents: "dependents" } as const;

export function ConfirmPanel({ run, plan }: { run: RunView; plan: Plan }): ReactNode {
  const t = useTranslations("run");
  const denial = useDenial("deploy");
  const confirm = useAction("confirmRun");
  const discard = useAction("cancelRun");
  const [typedName, setTypedName] = useState("");
  const { id, name, account } = run.deployment;
  const risky = needsTypedName(plan);
  const errors = useTranslations("errors");
  const [blocker] = run.clearance.blockers;
  const blocked =
    denial ??
    (blocker &&
      (isKeyOf(HINTS, blocker.code) ? t(HINTS[blocker.code]) : errors(blocker.code, blocker.params))) ??
    (risky && !isSameName(typedName, name) ? t("typeName", { name }) : undefined);
  return (
    <Card title={t("confirm")}>
      <form
        className="space-y-3"
        onSubmit={(event) => {
          event.preventDefault();
          confirm.mutate({ runId: run.id, typedName });
        }}
      >
        <p className="text-dim">
          {t(run.kind === "import" ? "confirmImport" : account.sandbox ? "confirmSandbox" : "confirmReal", {
            account: account.name,
          })}
        </p>
        {risky && (
          <TextField
            label={t("typeName", { name })}
            autoComplete="off"
            value={typedName}
            issue={issueAt(confirm.error, "typedName")}
            onChange={(event) => setTypedName(event.target.value)}
          />
        )}
        <ProblemNotice error={confirm.error ?? discard.error} />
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
          <Button blocked={denial} busy={discard.isPending} onClick={() => discard.mutate(run.id)}>
            {t("discard")}
          </Button>
        </div>
        {(!risky || (blocker && !isKeyOf(HINTS, blocker.code))) && (
          <p className="text-xs text-dim empty:hidden">{blocked}</p>
        )}
      </form>
    </Card>
  );
}
