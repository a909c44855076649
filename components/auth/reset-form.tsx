"use client";

import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { callByLink } from "@/components/data/call";
import { ButtonLink } from "@/components/ui/button";
import { Notice, ProblemNotice } from "@/components/ui/notice";
import type { FormValues } from "@/lib/platform/input";
import { AuthForm } from "./auth-form";
import { NewPasswordField } from "./new-password-field";
import { signInAndEnter } from "./sign-in";
import { useLinkCode } from "./use-link-code";

export function ResetForm({ minPasswordLength }: { minPasswordLength: number }): ReactNode {
  const t = useTranslations("auth");
  const code = useLinkCode() ?? "";
  const [saved, setSaved] = useState(false);
  const action = useMutation({
    async mutationFn(values: FormValues) {
      const { email } = await callByLink("resetPassword", { ...values, code });
      setSaved(true);
      await signInAndEnter({ ...values, email });
    },
  });
  if (saved && action.error)
    return (
      <div className="space-y-4">
        <Notice tone="good" title={t("resetSaved")} />
        <ProblemNotice error={action.error} />
        <ButtonLink href="/sign-in">{t("signIn")}</ButtonLink>
      </div>
    );
  return (
    <AuthForm title={t("resetTitle")} submit={t("resetSubmit")} action={action}>
      <NewPasswordField label={t("newPassword")} length={minPasswordLength} error={action.error} />
    </AuthForm>
  );
}
