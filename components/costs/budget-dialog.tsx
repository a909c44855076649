import { keepPreviousData } from "@tanstack/react-query";
import { compact, isEqual, pick, uniq, uniqBy } from "es-toolkit";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useAction } from "@/components/data/use-action";
import { useDebounced } from "@/components/data/use-debounced";
import { useDeployers } from "@/components/data/use-deployers";
import { useRead } from "@/components/data/use-read";
import { useTyped } from "@/components/data/use-typed";
import { FormDialog } from "@/components/ui/dialog";
import { Money } from "@/components/ui/figures";
import { CheckField, SelectField, TextField } from "@/components/ui/labelled";
import { Notice } from "@/components/ui/notice";
import { CURRENCIES } from "@/lib/clouds/billing";
import type { BudgetView } from "@/lib/monitoring/budgets/budget-status";

const SCOPES = ["deploymentId", "costCentreId", "userId"] as const;
type Scope = Pick<BudgetView, (typeof SCOPES)[number]>;

/** As a value of the list, such as `userId:…`. Empty for the team. */
function keyOf(scope: Partial<Scope>): string {
  const name = SCOPES.find((one) => scope[one]);
  return name ? `${name}:${scope[name]}` : "";
}

function scopeOf(key: string): Scope {
  const idFor = (name: keyof Scope): string | null =>
    key.startsWith(name) ? key.slice(name.length + 1) : null;
  return {
    deploymentId: idFor("deploymentId"),
    costCentreId: idFor("costCentreId"),
    userId: idFor("userId"),
  };
}

export function BudgetDialog({
  budget,
  about,
  onClose,
}: {
  budget?: BudgetView;
  about: Partial<Scope>;
  onClose(): void;
}): ReactNode {
  const t = useTranslations("budgets");
  const action = useAction("saveBudget", onClose);
  const [search, setSearch] = useState("");
  const { data: page } = useRead(
    "listDeployments",
    { search: useDebounced(search) },
    { placeholderData: keepPreviousData },
  );
  const centres = useRead("listCostCentres", null).data ?? [];
  const people = useDeployers();
  const [firstCurrency] = useRead("getOverview", null).data?.purses ?? [];
  const { currency = "CNY", sandbox = false } = firstCurrency ?? {};

  const {
    values: picked,
    set: change,
    field: day,
  } = useTyped(
    {
      key: keyOf(budget ?? about),
      sandbox: budget?.sandbox ?? sandbox,
      currency: budget?.currency ?? "",
      firstDay: budget?.firstDay ?? "",
      lastDay: budget?.lastDay ?? "",
    },
    action,
  );
  const scope = scopeOf(picked.key);
  const { data: chosen } = useRead("getDeployment", scope.deploymentId ?? undefined);
  const account = useRead("listAccounts", null).data?.find(({ id }) => id === chosen?.account.id);
  const target = {
    ...scope,
    firstDay: picked.firstDay || null,
    sandbox: account?.sandbox ?? picked.sandbox,
    currency: picked.currency || (chosen?.price?.totals[0]?.currency ?? account?.currency ?? currency),
  };
  const existing = useRead("listBudgets", null).data?.find((one) =>
    isEqual(pick(one, [...SCOPES, "firstDay", "sandbox", "currency"]), target),
  );
  const { values, field } = useTyped(
    {
      amount: existing?.amount ?? "",
      warnAtPercent: String(existing?.warnAtPercent ?? 80),
      blocks: existing?.blocks ?? false,
      converted: existing?.converted ?? false,
    },
    action,
  );

  const options: [string, string][] = [
    ["", t("team")],
    ...centres
      .filter(({ closed }) => !closed)
      .map(({ id, name }): [string, string] => [keyOf({ costCentreId: id }), t("ofCostCentre", { name })]),
    ...people.map(([userId, name]): [string, string] => [keyOf({ userId }), t("ofPerson", { name })]),
    ...uniqBy(compact([chosen, ...(page?.data ?? [])]), ({ id }) => id).map(
      ({ id, name }): [string, string] => [keyOf({ deploymentId: id }), name],
    ),
  ];

  return (
    <FormDialog
      title={t(existing ? "edit" : "add")}
      submit={t("save")}
      {...{ action, onClose }}
      input={{ ...target, ...values, lastDay: picked.lastDay || null }}
    >
      {!budget && (
        <>
          {(search || page?.nextCursor) && (
            <TextField type="search" label={t("find")} value={search} onChange={setSearch} />
          )}
          <SelectField
            label={t("scope")}
            value={picked.key}
            options={options}
            onChange={(key) => change({ key })}
          />
          <SelectField
            label={t("currency")}
            value={target.currency}
            options={uniq([...CURRENCIES, currency]).map((code) => [code, code])}
            onChange={(currency) => change({ currency })}
          />
          {!scope.deploymentId && (
            <CheckField
              label={t("sandbox")}
              help={t("sandboxHelp")}
              value={target.sandbox}
              onChange={(sandbox) => change({ sandbox })}
            />
          )}
        </>
      )}
      {(!budget || budget.firstDay) && (
        <div className="grid grid-cols-2 gap-4">
          <TextField
            type="date"
            optional
            label={t("firstDay")}
            help={t("daysHelp")}
            disabled={Boolean(budget)}
            {...day("firstDay")}
          />
          <TextField type="date" optional label={t("lastDay")} {...day("lastDay")} />
        </div>
      )}
      {existing && !budget && (
        <Notice tone="accent">
          <p>
            {t.rich("exists", {
              amount: () => <Money amount={existing.amount} currency={existing.currency} />,
            })}
          </p>
        </Notice>
      )}
      <TextField label={t(picked.firstDay ? "total" : "monthly")} inputMode="decimal" {...field("amount")} />
      <TextField label={t("warnAt")} help={t("warnAtHelp")} inputMode="numeric" {...field("warnAtPercent")} />
      <CheckField label={t("blocks")} help={t("blocksHelp")} {...field("blocks")} />
      <CheckField label={t("converted")} help={t("convertedHelp")} {...field("converted")} />
    </FormDialog>
  );
}
