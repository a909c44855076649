import { keepPreviousData } from "@tanstack/react-query";
import { compact, uniq, uniqBy } from "es-toolkit";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useAction } from "@/components/data/use-action";
import { useDebounced } from "@/components/data/use-debounced";
import { useRead } from "@/components/data/use-read";
import { useTyped } from "@/components/data/use-typed";
import { FormDialog } from "@/components/ui/dialog";
import { CheckField, SelectField, TextField } from "@/components/ui/labelled";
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
  const initial = { currency, sandbox, deploymentId, monthly: "", warnAtPercent: 80, ...budget };
  const { values: form, set: change, text } = useTyped(initial, action);
  const { data: chosen } = useRead("deployment", form.deploymentId || undefined);
  const scopes = uniqBy(compact([chosen, ...(page?.items ?? [])]), ({ id }) => id).map(
    ({ id, name }) => [id, name] as const,
  );
  return (
    <FormDialog title={t(budget ? "edit" : "add")} submit={t("save")} {...{ action, onClose }} input={form}>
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
      <TextField label={t("monthly")} inputMode="decimal" {...text("monthly")} />
      <TextField label={t("warnAt")} help={t("warnAtHelp")} inputMode="numeric" {...text("warnAtPercent")} />
    </FormDialog>
  );
}
