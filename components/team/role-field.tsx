import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { SelectField } from "@/components/ui/labelled";
import { type Role, ROLES } from "@/lib/identity/core/role-names";

export function RoleField({ value, onChange }: { value: Role; onChange(role: Role): void }): ReactNode {
  const t = useTranslations("members");
  return (
    <SelectField
      label={t("role")}
      help={t(`roleHelp.${value}`)}
      options={ROLES.map((role) => [role, t(`roles.${role}`)])}
      {...{ value, onChange }}
    />
  );
}
