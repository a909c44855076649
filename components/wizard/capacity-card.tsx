import { useFormatter, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useFormWords } from "@/components/form/form-words";
import { Card } from "@/components/ui/card";
import { Facts } from "@/components/ui/table";

export function CapacityCard({ capacity }: { capacity: Record<string, number | undefined> }): ReactNode {
  const t = useTranslations("wizard");
  const words = useFormWords();
  const format = useFormatter();
  const rows = Object.entries(capacity).flatMap(([key, count]): [string, string][] =>
    count ? [[words.word("capacity", key), format.number(count)]] : [],
  );
  return (
    rows.length > 0 && (
      <Card title={t("capacity")}>
        <div className="tabular-nums [&_dd]:text-right">
          <Facts rows={rows} />
        </div>
      </Card>
    )
  );
}
