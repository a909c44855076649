"use client";

import type { ReactNode } from "react";
import type { AccountView } from "@/lib/identity/accounts/list-accounts";
import type { WizardProps } from "./use-draft";
import { WithBlueprint } from "./with-blueprint";
import { WizardForm } from "./wizard";

export function WizardScreen({
  blueprintId,
  accounts,
  ...start
}: Pick<WizardProps, "blueprintId" | "editing" | "startingPoint"> & { accounts: AccountView[] }): ReactNode {
  return (
    <WithBlueprint {...{ blueprintId, accounts }}>
      {(loaded) => (
        <WizardForm key={start.startingPoint?.id ?? start.editing?.revision} {...loaded} {...start} />
      )}
    </WithBlueprint>
  );
}
