import type { ReactNode } from "react";
import { titled } from "@/app/_server/title";
import { requestPasswordResetAction } from "@/app/actions";
import { ForgotForm } from "@/components/auth/forgot-form";

export const generateMetadata = titled("forgot");

export default function ForgotPage(): ReactNode {
  return <ForgotForm request={requestPasswordResetAction} />;
}
