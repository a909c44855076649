import { signIn } from "next-auth/react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import type { SsoProvider } from "@/lib/identity/core/role-names";
import { HOME } from "@/lib/platform/sign-in-link";

export interface SsoChoice {
  id: SsoProvider;
  name: string;
}

export function SsoButtons({
  providers,
  destination = HOME,
}: {
  providers: SsoChoice[];
  destination?: string;
}): ReactNode {
  const t = useTranslations("auth");
  return (
    <div className="mt-4 grid gap-2 border-t pt-4 empty:hidden">
      {providers.map(({ id, name }) => (
        <Button key={id} onClick={() => void signIn(id, { callbackUrl: destination })}>
          {t("continueWith", { name })}
        </Button>
      ))}
    </div>
  );
}
