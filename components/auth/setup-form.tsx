"use client";

import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { useSyncExternalStore, type ReactNode } from "react";
import { completeSetupAction } from "@/app/actions";
import { issueAt } from "@/components/data/use-action";
import { unwrap } from "@/components/data/use-read";
import { TextField } from "@/components/ui/labelled";
import { Notice } from "@/components/ui/notice";
import { DoorForm } from "./door-form";
import { signInAndEnter } from "./sign-in";

function onHashChange(notify: () => void): () => void {
  addEventListener("hashchange", notify);
  return () => removeEventListener("hashchange", notify);
}

export function SetupForm({ minPasswordLength }: { minPasswordLength: number }): ReactNode {
  const t = useTranslations("auth");
  const code = useSyncExternalStore(
    onHashChange,
    () => new URLSearchParams(location.hash.slice(1)).get("code"),
    () => "",
  );
  const action = useMutation({
    async mutationFn(values: Record<string, unknown>) {
      unwrap(await completeSetupAction({ ...values, code }));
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
    <DoorForm title={t("setupTitle")} submit={t("setupSubmit")} action={action}>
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
      <TextField
        name="password"
        label={t("password")}
        help={t("passwordHelp", { length: minPasswordLength })}
        issue={issueAt(action.error, "password")}
        type="password"
        autoComplete="new-password"
      />
    </DoorForm>
  );
}
