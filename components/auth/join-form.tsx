"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { issueAt } from "@/components/data/use-action";
import { unwrap } from "@/components/data/use-read";
import { Fetched } from "@/components/ui/fetched";
import { TextField } from "@/components/ui/labelled";
import type { OpenedInvitation } from "@/lib/identity/auth/invitations";
import type { ServerAction } from "@/lib/platform/errors";
import type { FormValues } from "@/lib/platform/input";
import { AuthForm } from "./auth-form";
import { NewPasswordField } from "./new-password-field";
import { signInAndEnter } from "./sign-in";
import { SsoButtons, type SsoChoice } from "./sso-buttons";
import { useLinkCode } from "./use-link-code";

export function JoinForm({
  minPasswordLength,
  providers,
  openInvitationAction,
  acceptInvitationAction,
}: {
  minPasswordLength: number;
  providers: SsoChoice[];
  openInvitationAction: ServerAction<string, OpenedInvitation>;
  acceptInvitationAction: ServerAction<FormValues, { email: string }>;
}): ReactNode {
  const t = useTranslations("auth");
  const code = useLinkCode();
  const query = useQuery({
    queryKey: ["invitation", code],
    queryFn: async () => unwrap(await openInvitationAction(code ?? "")),
    enabled: code !== "",
    staleTime: "static",
  });
  const action = useMutation({
    async mutationFn(values: FormValues) {
      await signInAndEnter({ ...values, ...unwrap(await acceptInvitationAction({ ...values, code })) });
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
