import { compact } from "es-toolkit";
import { useNow, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { issueAt, useAction } from "@/components/data/use-action";
import { useRead } from "@/components/data/use-read";
import { closeDialog } from "@/components/data/use-search-param";
import { useTyped } from "@/components/data/use-typed";
import { Dialog, FormDialog } from "@/components/ui/dialog";
import { CheckField, TextField } from "@/components/ui/labelled";
import { ProblemNotice } from "@/components/ui/notice";
import type { InputOf } from "@/lib/entry/api/calls";
import type { Assignment } from "@/lib/monitoring/cost-centres/assignments";
import type { CostCentreView } from "@/lib/monitoring/cost-centres/cost-centres";
import { dayOf, shiftDay } from "@/lib/platform/calendar";
import { assignmentOn, sharesText } from "./shares";

interface Props {
  name: string;
  subject: Pick<InputOf<"assignSpend">, "deploymentId" | "resourceId" | "accountId">;
}

interface Stored {
  centres: CostCentreView[];
  assignments: Assignment[];
}

function AssignForm({ name, subject, centres, assignments }: Props & Stored): ReactNode {
  const t = useTranslations("costCentres");
  const action = useAction("assignSpend", closeDialog);
  const today = dayOf(useNow());
  const present = assignmentOn(assignments, today)?.shares ?? [];
  const {
    values: { since, percents, replaceLater },
    set,
    field,
  } = useTyped<{ since: string; percents: Record<string, string>; replaceLater: boolean }>(
    {
      since: today,
      percents: Object.fromEntries(present.map(({ costCentreId, percent }) => [costCentreId, percent])),
      replaceLater: false,
    },
    action,
  );
  const offered = centres.filter(
    ({ id, closed }) =>
      !closed || assignments.some(({ shares }) => shares.some((one) => one.costCentreId === id)),
  );
  const given = offered.flatMap(({ id: costCentreId }) =>
    percents[costCentreId]?.trim() ? [{ costCentreId, percent: percents[costCentreId] }] : [],
  );
  const next = compact(assignments.flatMap((one) => [one.since, one.until])).find(
    (day) => since && day > since,
  );

  return (
    <FormDialog
      title={t("assignNamed", { name })}
      submit={t("save")}
      action={action}
      input={{ ...subject, since, replaceLater, shares: given }}
    >
      {assignments.length > 0 && (
        <ul aria-label={t("periods")} className="max-h-32 overflow-y-auto text-xs" tabIndex={0}>
          {assignments.map(({ since: from, until, shares }) => (
            <li key={from}>
              <span className="text-dim">
                {until ? t("period", { from, to: shiftDay(until, -1) }) : t("openPeriod", { from })}
              </span>{" "}
              {sharesText(shares)}
            </li>
          ))}
        </ul>
      )}
      <p className="text-dim">{t(offered.length === 0 ? "empty" : "sharesHelp")}</p>
      <div className="grid gap-x-4 sm:grid-cols-2">
        {offered.map(({ id, name, closed }) => (
          <TextField
            key={id}
            label={t("percentOf", { name })}
            help={closed ? t("closed") : undefined}
            inputMode="decimal"
            value={percents[id] ?? ""}
            issue={issueAt(
              action.error,
              `shares.${given.findIndex(({ costCentreId }) => costCentreId === id)}.percent`,
            )}
            onChange={(typed) => set({ percents: { ...percents, [id]: typed } })}
          />
        ))}
      </div>
      <TextField
        type="date"
        label={t("since")}
        help={t(since < today ? "backdated" : "sinceHelp")}
        {...field("since")}
        issue={issueAt(action.error, "since") ?? issueAt(action.error, "shares")}
      />
      {next && (
        <CheckField
          label={t("replaceLater")}
          help={t("replaceLaterHelp", { to: shiftDay(next, -1) })}
          {...field("replaceLater")}
        />
      )}
    </FormDialog>
  );
}

/** The form opens only once it knows what is stored, because a save replaces that. */
export function AssignDialog(props: Props): ReactNode {
  const t = useTranslations("costCentres");
  const { name, subject } = props;
  const centres = useRead("listCostCentres", null);
  const assignments = useRead(
    "listAssignments",
    { subject: subject.deploymentId ?? subject.accountId ?? subject.resourceId },
    { gcTime: 0 },
  );
  if (centres.data && assignments.data)
    return <AssignForm {...props} centres={centres.data} assignments={assignments.data} />;
  const error = centres.error ?? assignments.error;
  return (
    error && (
      <Dialog title={t("assignNamed", { name })}>
        <ProblemNotice error={error} />
      </Dialog>
    )
  );
}
