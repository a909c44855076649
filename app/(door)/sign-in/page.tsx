import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { currentViewer } from "@/app/_server/auth";
import { services } from "@/app/_server/services";
import { titled } from "@/app/_server/title";
import { SignInForm } from "@/components/auth/sign-in-form";
import { needsSetup } from "@/lib/auth/setup";

export const generateMetadata = titled("signIn");

export default async function SignInPage(): Promise<ReactNode> {
  if (await needsSetup(services().db)) redirect("/setup");
  if (await currentViewer()) redirect("/deployments");
  return <SignInForm />;
}
