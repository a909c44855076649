import type { PropsWithChildren, ReactNode } from "react";
import { type Filters, useFilters } from "@/components/data/use-search-param";
import { FormContext, type Where } from "@/components/form/form-state";
import { isSandbox, PlaceFields } from "@/components/wizard/place-fields";
import type { AccountView } from "@/lib/identity/accounts/list-accounts";

/** Account and region, kept in the address. Children may use pickers that ask that account. */
export function WhereFields({
  accounts,
  where,
  children,
}: PropsWithChildren<{ accounts: AccountView[]; where: Where }>): ReactNode {
  const [, setFilters] = useFilters();
  const sandbox = isSandbox(accounts, where.accountId);
  return (
    <FormContext value={{ issues: [], where: { ...where, sandbox } }}>
      <PlaceFields
        blueprint={{}}
        {...{ accounts, where }}
        onChange={({ accountId, region }) => setFilters({ accountId, region })}
      />
      {children}
    </FormContext>
  );
}

/** What the address names, or else the first place that has data, or else the first account. */
export function whereAmong(
  accounts: AccountView[],
  { accountId, region }: Filters,
  known: Where | undefined,
): Where | undefined {
  const account =
    accounts.find(({ id }) => id === accountId) ??
    accounts.find(({ id }) => id === known?.accountId) ??
    accounts[0];
  return (
    account && {
      accountId: account.id,
      region: region ?? (account.id === known?.accountId ? known.region : account.defaultRegion),
    }
  );
}
