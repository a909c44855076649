import type { ReactNode } from "react";
import { titled } from "@/app/_server/title";
import { ResetForm } from "@/components/auth/reset-form";
import { MIN_PASSWORD_LENGTH } from "@/lib/platform/input";

export const generateMetadata = titled("reset");

export default function ResetPage(): ReactNode {
  return <ResetForm minPasswordLength={MIN_PASSWORD_LENGTH} />;
}
