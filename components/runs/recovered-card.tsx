import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import { TableCard } from "@/components/ui/list-card";
import type { Recovered } from "@/lib/engine/types";
import { ResourceTitle } from "./resource-title";

const TONES: Record<Recovered["outcome"], Tone> = {
  adopted: "good",
  neverMade: "neutral",
  read: "neutral",
  gone: "neutral",
  ambiguous: "bad",
};

export function RecoveredCard({ recovered }: { recovered: Recovered[] }): ReactNode {
  const t = useTranslations("recovery");
  return (
    <TableCard title={t("title")} columns={[t("resource"), t("pending"), t("outcome")]} rows={recovered}>
      {(resource, index) => (
        <tr key={index}>
          <td>
            <ResourceTitle resource={resource} />
          </td>
          <td>{t("operation", { operation: resource.operation })}</td>
          <td>
            <Badge tone={TONES[resource.outcome]}>{t(`outcomes.${resource.outcome}`)}</Badge>{" "}
            <code className="text-xs text-dim">{resource.ids.join(" ")}</code>
          </td>
        </tr>
      )}
    </TableCard>
  );
}
