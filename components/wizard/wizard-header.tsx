import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useBlueprintTitle } from "@/components/data/use-blueprint";
import { PageHeader } from "@/components/ui/page-header";
import type { WizardProps } from "./use-draft";

export function WizardHeader({
  blueprintId,
  editing,
  startingPoint,
  children,
}: WizardProps & { children: ReactNode }): ReactNode {
  const t = useTranslations();
  const title = useBlueprintTitle(blueprintId);
  if (editing) {
    const { id, name } = editing.deployment;
    const detail = t("wizard.fromRevision", {
      title,
      number: editing.revision,
      imported: String(editing.spec.imported === true),
    });
    return (
      <PageHeader
        title={t("wizard.editTitle", { name })}
        detail={detail}
        back={{ href: `/deployments/${id}`, label: name }}
      >
        {children}
      </PageHeader>
    );
  }
  const detail =
    startingPoint && t(`wizard.startingPoints.${startingPoint.kind}`, { name: startingPoint.name });
  return (
    <PageHeader
      title={t("nav.newOf", { title })}
      detail={detail}
      back={{ href: "/new", label: t("wizard.blueprints") }}
    >
      {children}
    </PageHeader>
  );
}
