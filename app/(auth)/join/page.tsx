import type { ReactNode } from "react";
import { ssoChoices } from "@/app/_server/providers";
import { services } from "@/app/_server/services";
import { titled } from "@/app/_server/title";
import { JoinForm } from "@/components/auth/join-form";
import { MIN_PASSWORD_LENGTH } from "@/lib/platform/input";

export const generateMetadata = titled("join");

export default function JoinPage(): ReactNode {
  return <JoinForm minPasswordLength={MIN_PASSWORD_LENGTH} providers={ssoChoices(services().settings)} />;
}
