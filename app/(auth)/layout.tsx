import type { PropsWithChildren, ReactNode } from "react";
import { LanguageLinks } from "@/components/shell/language";
import { Logo } from "@/components/shell/logo";

export default function AuthLayout({ children }: PropsWithChildren): ReactNode {
  return (
    <main className="mx-auto flex min-h-dvh max-w-sm flex-col justify-center gap-6 p-4">
      <Logo />
      <div className="rounded-lg border bg-surface p-6">{children}</div>
      <LanguageLinks />
    </main>
  );
}
