import { KeyRound } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useBlueprint } from "@/components/data/use-blueprint";
import { ButtonLink } from "@/components/ui/button";
import { Empty, Skeleton } from "@/components/ui/empty";
import { ProblemNotice } from "@/components/ui/notice";
import type { Blueprint } from "@/lib/blueprints/blueprint";
import type { AccountView } from "@/lib/identity/accounts/list-accounts";

export interface Loaded {
  blueprintId: string;
  blueprint: Blueprint;
  /** Those of the blueprint's cloud. */
  accounts: [AccountView, ...AccountView[]];
}

/** Waits for a blueprint's code, which the browser loads on demand. */
export function WithBlueprint({
  blueprintId,
  accounts,
  children,
}: {
  blueprintId: string;
  accounts: AccountView[];
  children(loaded: Loaded): ReactNode;
}): ReactNode {
  const t = useTranslations();
  const { data: blueprint, error } = useBlueprint(blueprintId);
  if (!blueprint) return error ? <ProblemNotice error={error} /> : <Skeleton rows={10} />;
  const [first, ...others] = accounts.filter(({ cloud }) => cloud === blueprint.cloud);
  if (first) return children({ blueprintId, blueprint, accounts: [first, ...others] });
  return (
    <Empty icon={KeyRound} title={t("wizard.noAccount")}>
      <ButtonLink href="/accounts">{t("nav.accounts")}</ButtonLink>
    </Empty>
  );
}
