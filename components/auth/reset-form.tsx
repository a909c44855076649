"use client";

import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { resetPasswordAction } from "@/app/actions";
import { unwrap } from "@/components/data/use-read";
import { DoorForm } from "./door-form";
import { NewPasswordField } from "./new-password-field";
import { signInAndEnter } from "./sign-in";
import { useLinkCode } from "./use-link-code";

export function ResetForm({ minPasswordLength }: { minPasswordLength: number }): ReactNode {
  const t = useTranslations("auth");
  const code = useLinkCode() ?? "";
  const action = useMutation({
    async mutationFn(values: Record<string, unknown>) {
      await signInAndEnter({ ...values, ...unwrap(await resetPasswordAction({ ...values, code })) });
    },
  });
  return (
    <DoorForm title={t("resetTitle")} submit={t("resetSubmit")} action={action}>
      <NewPasswordField label={t("newPassword")} length={minPasswordLength} error={action.error} />
    </DoorForm>
  );
}
