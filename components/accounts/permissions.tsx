import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { CodeBlock } from "@/components/ui/copy";
import { leastPolicy } from "@/lib/clouds/permissions";
import type { CloudId } from "@/lib/clouds/types";

export function Permissions({ cloud }: { cloud: CloudId }): ReactNode {
  const t = useTranslations("accounts");
  return (
    <details>
      <summary className="font-medium">{t("policyFor", { cloud: t(`clouds.${cloud}`) })}</summary>
      <div className="space-y-2 pt-2">
        <p className="text-dim">{t(`policyHelp.${cloud}`)}</p>
        <div className="max-h-72 overflow-y-auto">
          <CodeBlock>{leastPolicy(cloud)}</CodeBlock>
        </div>
      </div>
    </details>
  );
}
