import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { services } from "@/app/_server/services";
import { titled } from "@/app/_server/title";
import { SetupForm } from "@/components/auth/setup-form";
import { needsSetup } from "@/lib/identity/auth/setup";
import { MIN_PASSWORD_LENGTH } from "@/lib/platform/input";

export const generateMetadata = titled("setup");

export default async function SetupPage(): Promise<ReactNode> {
  if (!(await needsSetup(services().db))) redirect("/sign-in");
  return <SetupForm minPasswordLength={MIN_PASSWORD_LENGTH} />;
}
