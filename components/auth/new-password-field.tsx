import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { issueAt } from "@/components/data/use-action";
import { TextField } from "@/components/ui/labelled";

export function NewPasswordField({
  label,
  length,
  error,
}: {
  label: string;
  length: number;
  error: Error | null;
}): ReactNode {
  const t = useTranslations("auth");
  return (
    <TextField
      name="password"
      label={label}
      help={t("passwordHelp", { length })}
      issue={issueAt(error, "password")}
      type="password"
      autoComplete="new-password"
    />
  );
}
