import type { ReactNode } from "react";
import { titled } from "@/app/_server/title";
import { ForgotForm } from "@/components/auth/forgot-form";

export const generateMetadata = titled("forgot");

export default function ForgotPage(): ReactNode {
  return <ForgotForm />;
}
