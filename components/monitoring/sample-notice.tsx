import { FlaskConical } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useAction } from "@/components/data/use-action";
import { useDenial } from "@/components/shell/viewer";
import { Button, Spinner } from "@/components/ui/button";
import { Notice, ProblemNotice } from "@/components/ui/notice";
import type { Overview } from "@/lib/monitoring/costs/overview";

export function SampleButton(): ReactNode {
  const add = useAction("addSampleFleet");
  return (
    <>
      <Button
        icon={FlaskConical}
        blocked={useDenial("manageAccounts")}
        busy={add.isPending}
        onClick={() => add.mutate()}
      >
        {useTranslations("sample")("add")}
      </Button>
      <ProblemNotice error={add.error} />
    </>
  );
}

export function SampleNotice({ state }: { state: NonNullable<Overview["sample"]> }): ReactNode {
  const t = useTranslations("sample");
  const remove = useAction("removeSampleFleet");
  const denial = useDenial("manageAccounts");
  const button = (
    <Button small blocked={denial} busy={remove.isPending} onClick={() => remove.mutate()}>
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
