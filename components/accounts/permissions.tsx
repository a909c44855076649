import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { CodeBlock } from "@/components/ui/copy";
import { CLOUD_PROFILES, type CloudId } from "@/lib/clouds/registry";

export function Permissions({ cloud }: { cloud: CloudId }): ReactNode {
  const t = useTranslations("accounts");
  const { requiredPolicy, optionalPolicy } = CLOUD_PROFILES[cloud];
  return (
    <details>
      <summary className="font-medium">{t("policyFor", { cloud: t(`clouds.${cloud}`) })}</summary>
      <div className="space-y-2 pt-2">
        <p className="text-dim">{t(`policyHelp.${cloud}`)}</p>
        <div className="max-h-72 overflow-y-auto">
          <CodeBlock>{JSON.stringify(requiredPolicy, null, 2)}</CodeBlock>
        </div>
        {optionalPolicy && (
          <>
            <p className="text-dim">{t("optionalPolicy")}</p>
            <CodeBlock>{JSON.stringify(optionalPolicy, null, 2)}</CodeBlock>
          </>
        )}
      </div>
    </details>
  );
}
