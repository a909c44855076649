import { useNow, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useRead } from "@/components/data/use-read";
import { SandboxBadge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Money, Percent } from "@/components/ui/figures";
import { Facts } from "@/components/ui/table";
import { dayOf, shiftDay } from "@/lib/platform/calendar";
import { total } from "@/lib/platform/money";

/** How a deployment's estimate compared with its bill. */
export function AccuracyCard({ deploymentId }: { deploymentId: string }): ReactNode {
  const t = useTranslations("prices");
  const today = dayOf(useNow());
  const { data } = useRead("costs", { deploymentId, from: shiftDay(today, -31), to: shiftDay(today, -2) });
  if (!data) return null;
  const { currency = "", sandbox } = data.purse ?? {};
  const days = data.days.filter(({ estimate, parts }) => Number(estimate) > 0 && Number(total(parts)) > 0);
  const [estimate, billed] = [
    total(days.map((day) => day.estimate)),
    total(days.flatMap(({ parts }) => parts)),
  ];
  const gap = total([billed, `-${estimate}`]);
  return (
    <Card title={t("accuracy")} aside={sandbox && <SandboxBadge />}>
      {days.length > 0 && (
        <Facts
          rows={[
            [t("estimated"), <Money key="estimate" amount={estimate} currency={currency} />],
            [t("billed"), <Money key="bill" amount={billed} currency={currency} />],
            [
              t("difference"),
              <span key="gap">
                <Money signed amount={gap} currency={currency} /> (
                <Percent share={Number(gap) / Number(estimate)} digits={1} />)
              </span>,
            ],
          ]}
        />
      )}
      <p className="text-xs text-dim">
        {days.length > 0 ? t("accuracyHelp", { days: days.length }) : t("accuracyNone")}
      </p>
    </Card>
  );
}
