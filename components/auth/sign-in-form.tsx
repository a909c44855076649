"use client";

import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { TextField } from "@/components/ui/labelled";
import { Link } from "@/components/ui/link";
import { ProblemNotice } from "@/components/ui/notice";
import type { FormValues } from "@/lib/platform/input";
import { AuthForm } from "./auth-form";
import { refusalOf, signInAndEnter } from "./sign-in";
import { SsoButtons, type SsoChoice } from "./sso-buttons";

export function SignInForm({
  providers,
  refusal,
  destination,
  canMail,
}: {
  canMail: boolean;
  providers: SsoChoice[];
  refusal?: string;
  destination: string;
}): ReactNode {
  const t = useTranslations("auth");
  const action = useMutation({
    mutationFn: (typed: FormValues) => signInAndEnter(typed, destination),
  });
  return (
    <>
      <AuthForm title={t("signIn")} submit={t("signIn")} action={action}>
        {refusal && action.isIdle && <ProblemNotice error={refusalOf(String(refusal))} />}
        <TextField name="email" label={t("email")} inputMode="email" autoComplete="username" autoFocus />
        <TextField
          name="password"
          label={t("password")}
          help={canMail ? undefined : t("forgotten")}
          type="password"
          autoComplete="current-password"
        />
        {canMail && (
          <Link href="/forgot" className="link">
            {t("forgot")}
          </Link>
        )}
      </AuthForm>
      <SsoButtons {...{ providers, destination }} />
    </>
  );
}
