"use client";

import { KeyRound } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode } from "react";
import { useBlueprint, useBlueprintTitle } from "@/components/data/use-blueprint";
import { ButtonLink } from "@/components/ui/button";
import { Empty, Skeleton } from "@/components/ui/empty";
import { ProblemNotice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import type { AccountView } from "@/lib/accounts/list-accounts";
import type { Editable } from "@/lib/deployments/get-deployment";
import { WizardForm } from "./wizard";

export function WizardScreen({
  blueprintId,
  accounts,
  editing,
}: {
  blueprintId: string;
  accounts: AccountView[];
  editing?: Editable;
}): ReactNode {
  const t = useTranslations();
  const { data: blueprint, error } = useBlueprint(blueprintId);
  const title = useBlueprintTitle(blueprintId);
  const [first, ...others] = accounts.filter(({ cloud }) => cloud === blueprint?.cloud);
  return (
    <>
      {editing ? (
        <PageHeader
          title={t("wizard.editTitle", { name: editing.deployment.name })}
          detail={t("wizard.fromRevision", { title, number: editing.revision })}
          back={{ href: `/deployments/${editing.deployment.id}`, label: editing.deployment.name }}
        />
      ) : (
        <PageHeader
          title={t("nav.newOf", { title })}
          back={{ href: "/new", label: t("wizard.blueprints") }}
        />
      )}
      <ProblemNotice error={error} />
      {!blueprint && !error && <Skeleton rows={8} />}
      {blueprint && first && (
        <WizardForm {...{ blueprintId, blueprint, editing }} accounts={[first, ...others]} />
      )}
      {blueprint && !first && (
        <Empty icon={KeyRound} title={t("wizard.noAccount")}>
          <ButtonLink href="/accounts">{t("nav.accounts")}</ButtonLink>
        </Empty>
      )}
    </>
  );
}
