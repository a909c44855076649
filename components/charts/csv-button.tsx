import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { type Cell, toCsv } from "@/components/data/csv";
import { download } from "@/components/data/download";
import { Button } from "@/components/ui/button";
import { ProblemNotice } from "@/components/ui/notice";

export function CsvButton({ name, rows }: { name: string; rows(): Cell[][] | Promise<Cell[][]> }): ReactNode {
  const t = useTranslations("charts");
  const save = useMutation({ mutationFn: async () => download(`${name}.csv`, await toCsv(await rows())) });
  return (
    <>
      <Button small icon={Download} busy={save.isPending} onClick={() => save.mutate()}>
        {t("csv")}
      </Button>
      <ProblemNotice error={save.error} />
    </>
  );
}
