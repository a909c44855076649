"use client";

import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { unwrap } from "@/components/data/use-read";
import type { ServerAction } from "@/lib/platform/errors";
import type { FormValues } from "@/lib/platform/input";
import { AuthForm } from "./auth-form";
import { NewPasswordField } from "./new-password-field";
import { signInAndEnter } from "./sign-in";
import { useLinkCode } from "./use-link-code";

export function ResetForm({
  minPasswordLength,
  resetPasswordAction,
}: {
  minPasswordLength: number;
  resetPasswordAction: ServerAction<FormValues, { email: string }>;
}): ReactNode {
  const t = useTranslations("auth");
  const code = useLinkCode() ?? "";
  const action = useMutation({
    async mutationFn(values: FormValues) {
      await signInAndEnter({ ...values, ...unwrap(await resetPasswordAction({ ...values, code })) });
    },
  });
  return (
    <AuthForm title={t("resetTitle")} submit={t("resetSubmit")} action={action}>
      <NewPasswordField label={t("newPassword")} length={minPasswordLength} error={action.error} />
    </AuthForm>
  );
}
