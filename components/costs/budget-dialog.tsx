import { keepPreviousData } from "@tanstack/react-query";
import { compact, isEqual, pick, uniq, uniqBy } from "es-toolkit";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useAction } from "@/components/data/use-action";
import { useDebounced } from "@/components/data/use-debounced";
import { useRead } from "@/components/data/use-read";
import { useTyped } from "@/components/data/use-typed";
import { FormDialog } from "@/components/ui/dialog";
import { Money } from "@/components/ui/figures";
import { CheckField, SelectField, TextField } from "@/components/ui/labelled";
import { Notice } from "@/components/ui/notice";
import { CURRENCIES } from "@/lib/clouds/billing";
import type { BudgetView } from "@/lib/monitoring/budgets/budget-status";

export function BudgetDialog({
  budget,
  deploymentId,
  onClose,
}: {
  budget?: BudgetView;
  deploymentId?: string;
  onClose(): void;
}): ReactNode {
  const t = useTranslations("budgets");
  const action = useAction("saveBudget", onClose);
  const [search, setSearch] = useState("");
  const { data: page } = useRead(
    "deployments",
    { search: useDebounced(search) },
    { placeholderData: keepPreviousData },
  );
  const [firstCurrency] = useRead("overview", null).data?.purses ?? [];
  const { currency = "CNY", sandbox = false } = firstCurrency ?? {};
  const { values: scope, set: change } = useTyped(
    {
      deploymentId: budget?.deploymentId ?? deploymentId,
      sandbox: budget?.sandbox ?? sandbox,
      currency: budget?.currency ?? "",
    },
    action,
  );
  const { data: chosen } = useRead("deployment", scope.deploymentId || undefined);
  const account = useRead("accounts", null).data?.find(({ id }) => id === chosen?.account.id);
  const target = {
    deploymentId: scope.deploymentId || null,
    sandbox: account?.sandbox ?? scope.sandbox,
    currency: scope.currency || (chosen?.price?.totals[0]?.currency ?? account?.currency ?? currency),
  };
  const existing = useRead("budgets", null).data?.find((one) =>
    isEqual(pick(one, ["deploymentId", "sandbox", "currency"]), target),
  );
  const { values, text } = useTyped(
    { monthly: existing?.monthly ?? "", warnAtPercent: existing?.warnAtPercent ?? 80 },
    action,
  );
  const form = { ...target, ...values };
  const scopes = uniqBy(compact([chosen, ...(page?.items ?? [])]), ({ id }) => id).map(
    ({ id, name }) => [id, name] as const,
  );
  return (
    <FormDialog title={t(existing ? "edit" : "add")} submit={t("save")} {...{ action, onClose }} input={form}>
      {!budget && (
        <>
          {(search || (page?.pageCount ?? 0) > 1) && (
            <TextField
              type="search"
              label={t("find")}
              value={search}
              onChange={(event) => setSearch(event.target.value)}
            />
          )}
          <SelectField
            label={t("scope")}
            value={form.deploymentId ?? ""}
            options={[["", t("team")], ...scopes]}
            onChange={(deploymentId) => change({ deploymentId })}
          />
          <SelectField
            label={t("currency")}
            value={form.currency}
            options={uniq([...CURRENCIES, currency]).map((code) => [code, code])}
            onChange={(currency) => change({ currency })}
          />
          {!form.deploymentId && (
            <CheckField
              label={t("sandbox")}
              help={t("sandboxHelp")}
              checked={form.sandbox}
              onChange={(sandbox) => change({ sandbox })}
            />
          )}
        </>
      )}
      {existing && !budget && (
        <Notice tone="accent">
          <p>
            {t.rich("exists", {
              amount: () => <Money amount={existing.monthly} currency={existing.currency} />,
            })}
          </p>
        </Notice>
      )}
      <TextField label={t("monthly")} inputMode="decimal" {...text("monthly")} />
      <TextField label={t("warnAt")} help={t("warnAtHelp")} inputMode="numeric" {...text("warnAtPercent")} />
    </FormDialog>
  );
}
