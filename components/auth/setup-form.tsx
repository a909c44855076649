"use client";

import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { callByLink } from "@/components/data/call";
import { issueAt } from "@/components/data/use-action";
import { TextField } from "@/components/ui/labelled";
import { Notice } from "@/components/ui/notice";
import type { FormValues } from "@/lib/platform/input";
import { AuthForm } from "./auth-form";
import { NewPasswordField } from "./new-password-field";
import { signInAndEnter } from "./sign-in";
import { useLinkCode } from "./use-link-code";

export function SetupForm({ minPasswordLength }: { minPasswordLength: number }): ReactNode {
  const t = useTranslations("auth");
  const code = useLinkCode();
  const action = useMutation({
    async mutationFn(values: FormValues) {
      await callByLink("completeSetup", { ...values, code });
      await signInAndEnter(values);
    },
  });
  if (code === null)
    return (
      <Notice tone="accent" title={t("notSetUp")}>
        {t("openTheLink")}
      </Notice>
    );
  return (
    <AuthForm title={t("setupTitle")} submit={t("setupSubmit")} action={action}>
      <TextField
        name="name"
        label={t("name")}
        issue={issueAt(action.error, "name")}
        autoComplete="name"
        autoFocus
      />
      <TextField
        name="teamName"
        label={t("teamName")}
        issue={issueAt(action.error, "teamName")}
        autoComplete="organization"
      />
      <TextField
        name="email"
        label={t("email")}
        issue={issueAt(action.error, "email")}
        inputMode="email"
        autoComplete="username"
      />
      <NewPasswordField label={t("password")} length={minPasswordLength} error={action.error} />
    </AuthForm>
  );
}
