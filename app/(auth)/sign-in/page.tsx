import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { currentViewer } from "@/app/_server/auth";
import { ssoChoices } from "@/app/_server/providers";
import { services } from "@/app/_server/services";
import { titled } from "@/app/_server/title";
import { SignInForm } from "@/components/auth/sign-in-form";
import { needsSetup } from "@/lib/identity/auth/setup";
import { destinationOf } from "@/lib/platform/sign-in-link";

export const generateMetadata = titled("signIn");

export default async function SignInPage({
  searchParams,
}: {
  searchParams: Promise<{ error?: string; next?: string }>;
}): Promise<ReactNode> {
  const { error, next } = await searchParams;
  const destination = destinationOf(next);
  if (await needsSetup(services().db)) redirect("/setup");
  if (await currentViewer()) redirect(destination);
  return (
    <SignInForm
      providers={ssoChoices(services().settings)}
      refusal={error}
      canMail={Boolean(services().settings.SLIPWAY_SMTP_URL)}
      destination={destination}
    />
  );
}
