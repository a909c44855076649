import { Plus, Trash2 } from "lucide-react";
import { useNow, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ConfirmButton } from "@/components/actions/confirm-dialog";
import { useAction } from "@/components/data/use-action";
import { useRead } from "@/components/data/use-read";
import { useDialog } from "@/components/data/use-search-param";
import { useTyped } from "@/components/data/use-typed";
import { Button } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/labelled";
import { ListCard } from "@/components/ui/list-card";
import { dayOf } from "@/lib/platform/calendar";

function RateDialog({ onClose }: { onClose(): void }): ReactNode {
  const t = useTranslations("prices");
  const action = useAction("saveExchangeRate", onClose);
  const { values, text } = useTyped(
    { currency: "USD", into: "CNY", rate: "", since: dayOf(useNow()) },
    action,
  );
  return (
    <FormDialog title={t("addRate")} submit={t("save")} {...{ action, onClose }} input={values}>
      <div className="grid grid-cols-2 gap-4">
        <TextField label={t("currency")} {...text("currency")} />
        <TextField label={t("into")} {...text("into")} />
      </div>
      <TextField label={t("rate")} help={t("rateHelp", values)} inputMode="decimal" {...text("rate")} />
      <TextField type="date" label={t("since")} help={t("sinceHelp")} {...text("since")} />
    </FormDialog>
  );
}

export function ExchangeRatesCard(): ReactNode {
  const t = useTranslations("prices");
  const [dialog, open, onClose] = useDialog();
  return (
    <>
      <ListCard
        title={t("rates")}
        query={useRead("listExchangeRates", null)}
        columns={[t("currency"), t("rate"), t("since")]}
        empty={t("noRates")}
        aside={
          <Button small icon={Plus} needs="manageBudgets" onClick={() => open("rate")}>
            {t("addRate")}
          </Button>
        }
      >
        {({ id, currency, into, rate, since }) => (
          <tr key={id}>
            <td>{currency}</td>
            <td className="tabular-nums">
              {rate} {into}
            </td>
            <td>{since}</td>
            <td className="w-0">
              <ConfirmButton
                title={t("removeRate")}
                submit={t("removeRate")}
                help={t("removeRateHelp")}
                operation="removeExchangeRate"
                input={id}
                button={{
                  variant: "quiet",
                  icon: Trash2,
                  needs: "manageBudgets",
                  "aria-label": t("removeRate"),
                }}
              />
            </td>
          </tr>
        )}
      </ListCard>
      {dialog === "rate" && <RateDialog onClose={onClose} />}
    </>
  );
}
