"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { callByLink } from "@/components/data/call";
import { issueAt } from "@/components/data/use-action";
import { Fetched } from "@/components/ui/fetched";
import { TextField } from "@/components/ui/labelled";
import type { FormValues } from "@/lib/platform/input";
import { AuthForm } from "./auth-form";
import { NewPasswordField } from "./new-password-field";
import { signInAndEnter } from "./sign-in";
import { SsoButtons, type SsoChoice } from "./sso-buttons";
import { useLinkCode } from "./use-link-code";

export function JoinForm({
  minPasswordLength,
  providers,
}: {
  minPasswordLength: number;
  providers: SsoChoice[];
}): ReactNode {
  const t = useTranslations("auth");
  const code = useLinkCode();
  const query = useQuery({
    queryKey: ["invitation", code],
    queryFn: () => callByLink("openInvitation", code ?? ""),
    enabled: code !== "",
    staleTime: "static",
  });
  const action = useMutation({
    async mutationFn(values: FormValues) {
      await signInAndEnter({ ...values, ...(await callByLink("acceptInvitation", { ...values, code })) });
    },
  });
  return (
    <Fetched query={query}>
      {({ teamName, role, email, known }) => (
        <>
          <AuthForm title={t("joinTitle", { team: teamName })} submit={t("join")} action={action}>
            <p className="wrap-anywhere text-dim">{t("invitedAs", { email, role })}</p>
            {known ? (
              <TextField
                name="password"
                label={t("password")}
                help={t("knownAccount")}
                type="password"
                autoComplete="current-password"
                autoFocus
              />
            ) : (
              <>
                <TextField
                  name="name"
                  label={t("name")}
                  issue={issueAt(action.error, "name")}
                  autoComplete="name"
                  autoFocus
                />
                <NewPasswordField label={t("password")} length={minPasswordLength} error={action.error} />
              </>
            )}
          </AuthForm>
          <SsoButtons providers={providers} />
        </>
      )}
    </Fetched>
  );
}
