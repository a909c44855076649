import { Plus } from "lucide-react";
import { useNow, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ConfirmButton } from "@/components/actions/confirm-dialog";
import { useAction } from "@/components/data/use-action";
import { useRead } from "@/components/data/use-read";
import { closeDialog } from "@/components/data/use-search-param";
import { useTyped } from "@/components/data/use-typed";
import { DialogButton, FormDialog } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/labelled";
import { ListCard } from "@/components/ui/list-card";
import { dayOf } from "@/lib/platform/calendar";

function RateDialog(): ReactNode {
  const t = useTranslations("prices");
  const action = useAction("saveExchangeRate", closeDialog);
  const { values, field } = useTyped(
    { currency: "USD", into: "CNY", rate: "", since: dayOf(useNow()) },
    action,
  );
  return (
    <FormDialog title={t("addRate")} submit={t("save")} action={action} input={values}>
      <div className="grid grid-cols-2 gap-4">
        <TextField label={t("currency")} {...field("currency")} />
        <TextField label={t("into")} {...field("into")} />
      </div>
      <TextField label={t("rate")} help={t("rateHelp", values)} inputMode="decimal" {...field("rate")} />
      <TextField type="date" label={t("since")} help={t("sinceHelp")} {...field("since")} />
    </FormDialog>
  );
}

export function ExchangeRatesCard(): ReactNode {
  const t = useTranslations("prices");
  return (
    <ListCard
      title={t("rates")}
      query={useRead("listExchangeRates", null)}
      columns={[t("currency"), t("rate"), t("since")]}
      empty={t("noRates")}
      aside={
        <DialogButton small icon={Plus} needs="manageBudgets" name="rate" dialog={<RateDialog />}>
          {t("addRate")}
        </DialogButton>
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
              trash
              needs="manageBudgets"
            />
          </td>
        </tr>
      )}
    </ListCard>
  );
}
