import { FlaskConical } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { addSampleFleetAction, removeSampleFleetAction } from "@/app/actions";
import { useAction } from "@/components/data/use-action";
import { useDenial } from "@/components/shell/viewer";
import { Button, Spinner } from "@/components/ui/button";
import { Notice, ProblemNotice } from "@/components/ui/notice";
import type { Overview } from "@/lib/costs/overview";

export function SampleButton(): ReactNode {
  const add = useAction(addSampleFleetAction);
  return (
    <>
      <Button
        icon={FlaskConical}
        blocked={useDenial("manageAccounts")}
        busy={add.isPending}
        onClick={() => add.mutate(null)}
      >
        {useTranslations("sample")("add")}
      </Button>
      <ProblemNotice error={add.error} />
    </>
  );
}

export function SampleNotice({ state }: { state: NonNullable<Overview["sample"]> }): ReactNode {
  const t = useTranslations("sample");
  const remove = useAction(removeSampleFleetAction);
  const denial = useDenial("manageAccounts");
  const button = (
    <Button small blocked={denial} busy={remove.isPending} onClick={() => remove.mutate(null)}>
      {t("remove")}
    </Button>
  );
  return (
    <>
      <Notice
        tone={state === "failed" ? "bad" : "accent"}
        action={state === "building" ? <Spinner /> : button}
      >
        {t(state)}
      </Notice>
      <ProblemNotice error={remove.error} />
    </>
  );
}
