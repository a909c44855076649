import type { UseQueryResult } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { ProblemNotice } from "@/components/ui/notice";
import type { Option } from "@/lib/clouds/types";

export function OptionsFailure({ options }: { options: UseQueryResult<Option[]> }): ReactNode {
  const t = useTranslations("common");
  if (!options.error) return null;
  return (
    <div className="space-y-2 p-1">
      <ProblemNotice error={options.error} />
      <Button small busy={options.isFetching} onClick={() => void options.refetch()}>
        {t("tryAgain")}
      </Button>
    </div>
  );
}
