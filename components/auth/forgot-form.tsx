"use client";

import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { callByLink } from "@/components/data/call";
import { issueAt } from "@/components/data/use-action";
import { TextField } from "@/components/ui/labelled";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import type { FormValues } from "@/lib/platform/input";
import { AuthForm } from "./auth-form";

export function ForgotForm(): ReactNode {
  const t = useTranslations("auth");
  const action = useMutation({
    mutationFn: (typed: FormValues) => callByLink("requestPasswordReset", typed),
  });
  return (
    <div className="space-y-4">
      {action.isSuccess ? (
        <Notice tone="good" title={t("resetMailed")} />
      ) : (
        <AuthForm title={t("forgot")} submit={t("mailLink")} action={action}>
          <TextField
            name="email"
            label={t("email")}
            inputMode="email"
            autoComplete="username"
            autoFocus
            issue={issueAt(action.error, "email")}
          />
        </AuthForm>
      )}
      <Link href="/sign-in" className="link">
        {t("signIn")}
      </Link>
    </div>
  );
}
