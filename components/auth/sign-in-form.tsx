"use client";

import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { TextField } from "@/components/ui/labelled";
import { DoorForm } from "./door-form";
import { signInAndEnter } from "./sign-in";

export function SignInForm(): ReactNode {
  const t = useTranslations("auth");
  const action = useMutation({ mutationFn: signInAndEnter });
  return (
    <DoorForm title={t("signIn")} submit={t("signIn")} action={action}>
      <TextField name="email" label={t("email")} inputMode="email" autoComplete="username" autoFocus />
      <TextField name="password" label={t("password")} type="password" autoComplete="current-password" />
    </DoorForm>
  );
}
