"use client";

import dynamic from "next/dynamic";
import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useState } from "react";
import { useSearchParam } from "@/components/data/use-search-param";
import { Skeleton } from "@/components/ui/empty";
import type { AccountView } from "@/lib/identity/accounts/list-accounts";
import type { WizardProps } from "./use-draft";
import { WithBlueprint } from "./with-blueprint";

const WizardForm = dynamic(async () => (await import("./wizard")).WizardForm, {
  loading: () => <Skeleton rows={10} />,
});

/** Back from a plan leads to the revision that was planned, which holds every answer, secrets included. */
function useReturnFromPlan(): boolean {
  const router = useRouter();
  const [planned] = useSearchParam("planned");
  const [atArrival] = useState(planned);
  const [, id, revision] = /^([\w-]+)\.(\d+)$/.exec((planned && atArrival) ?? "") ?? [];
  useEffect(() => {
    if (id) router.replace(`/deployments/${id}/edit?revision=${revision}`);
  }, [router, id, revision]);
  return Boolean(id);
}

export function WizardScreen({
  blueprintId,
  accounts,
  ...start
}: Pick<WizardProps, "blueprintId" | "editing" | "startingPoint"> & { accounts: AccountView[] }): ReactNode {
  if (useReturnFromPlan()) return <Skeleton rows={10} />;
  return (
    <WithBlueprint {...{ blueprintId, accounts }}>
      {(loaded) => (
        <WizardForm key={start.startingPoint?.id ?? start.editing?.revision} {...loaded} {...start} />
      )}
    </WithBlueprint>
  );
}
