import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Where } from "@/components/form/form-state";
import { Picker } from "@/components/form/picker";
import { Labelled, SelectField } from "@/components/ui/labelled";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import type { AccountView } from "@/lib/identity/accounts/list-accounts";
import type { Issue } from "@/lib/platform/issues";

export function isSandbox(accounts: AccountView[], accountId: string | undefined): boolean {
  return accounts.some(({ id, sandbox }) => sandbox && id === accountId);
}

export function placeIn({ id, defaultRegion }: AccountView, { regions }: Pick<Blueprint, "regions">): Where {
  return { accountId: id, region: regions?.[0] ?? defaultRegion };
}

interface Props {
  blueprint: Pick<Blueprint, "regions" | "regionList">;
  accounts: AccountView[];
  where: Where;
  issue?: Issue;
  onChange(where: Where): void;
}

export function PlaceFields({
  blueprint,
  accounts,
  where: { accountId, region },
  issue,
  onChange,
}: Props): ReactNode {
  const t = useTranslations("wizard");
  const known = blueprint.regions?.map((value) => ({ value }));
  function chooseAccount(id: string): void {
    const account = accounts.find((one) => one.id === id);
    if (account) onChange(placeIn(account, blueprint));
  }
  return (
    <>
      <SelectField
        label={t("account")}
        value={accountId}
        options={accounts.map(({ id, name }) => [id, name])}
        onChange={chooseAccount}
      />
      <Labelled label={t("region")} issue={issue}>
        {(control) => (
          <Picker
            query={{ list: blueprint.regionList ?? "regions" }}
            known={known}
            open={Boolean(known)}
            value={region}
            onChange={(picked) => onChange({ accountId, region: picked.toLowerCase() })}
            control={control}
          />
        )}
      </Labelled>
    </>
  );
}
