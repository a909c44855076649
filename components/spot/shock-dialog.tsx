import { Zap } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useAction } from "@/components/data/use-action";
import { closeDialog, openDialog, useDialog } from "@/components/data/use-search-param";
import { Button } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/dialog";
import { SelectField } from "@/components/ui/labelled";
import { MARKET_SHOCKS, type MarketShock } from "@/lib/clouds/types";

export function ShockButton({
  accountId,
  instanceTypes,
}: {
  accountId: string;
  instanceTypes: string[];
}): ReactNode {
  const t = useTranslations("shock");
  const dialog = useDialog();
  const action = useAction("shockSandboxMarket", closeDialog);
  const [instanceType = instanceTypes[0] ?? "", setInstanceType] = useState<string>();
  const [shock, setShock] = useState<MarketShock>("priceSpike");
  return (
    <>
      <Button icon={Zap} needs="operate" onClick={() => openDialog("shock")}>
        {t("title")}
      </Button>
      {dialog === "shock" && (
        <FormDialog
          title={t("title")}
          submit={t("submit")}
          action={action}
          input={{ accountId, instanceType, shock }}
        >
          <p className="text-dim">{t("help")}</p>
          <SelectField
            label={t("type")}
            value={instanceType}
            options={instanceTypes.map((type) => [type, type])}
            onChange={setInstanceType}
          />
          <SelectField
            label={t("event")}
            value={shock}
            options={MARKET_SHOCKS.map((kind) => [kind, t(`kinds.${kind}`)])}
            onChange={(kind: MarketShock) => setShock(kind)}
          />
        </FormDialog>
      )}
    </>
  );
}
