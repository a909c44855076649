import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useAction } from "@/components/data/use-action";
import { useRead } from "@/components/data/use-read";
import { useTyped } from "@/components/data/use-typed";
import { Button } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/labelled";
import type { Billing } from "@/lib/clouds/billing";

interface Props {
  accountId: string;
  item: string;
  billing: Billing;
}

function PriceDialog({ onClose, ...row }: Props & { onClose(): void }): ReactNode {
  const t = useTranslations("prices");
  const action = useAction("setPrice", onClose);
  const usual = useRead("listAccounts", null).data?.find(({ id }) => id === row.accountId)?.currency ?? "";
  const { values, field } = useTyped({ price: "", currency: usual }, action);
  return (
    <FormDialog
      title={t("giveFor", row)}
      submit={t("save")}
      {...{ action, onClose }}
      input={{ ...row, ...values }}
    >
      <TextField
        label={t("price")}
        help={t("giveHelp", row)}
        inputMode="decimal"
        autoFocus
        {...field("price")}
      />
      <TextField label={t("currency")} {...field("currency")} />
    </FormDialog>
  );
}

export function GivePrice(props: Props): ReactNode {
  const t = useTranslations("prices");
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button small className="mt-1" needs="manageBudgets" onClick={() => setOpen(true)}>
        {t("give")}
      </Button>
      {open && <PriceDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
