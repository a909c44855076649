import clsx from "clsx";
import { HardDrive, Network, Server, Shield } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useFormWords } from "@/components/form/form-words";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import type { DiagramNode } from "@/lib/blueprints/blueprint";

const ICONS = { area: Network, guard: Shield, node: Server, storage: HardDrive };

function Boxes({ nodes }: { nodes: DiagramNode[] }): ReactNode {
  const t = useTranslations("diagram");
  const words = useFormWords();
  return (
    <ul className="flex flex-wrap gap-1.5">
      {nodes.map(({ kind, label, count, detail, existing, spot, children }, index) => {
        const Icon = ICONS[kind];
        return (
          <li
            key={index}
            className={clsx(
              "min-w-0 grow space-y-1.5 rounded-md border p-2 text-xs",
              children ? "basis-full border-edge" : "basis-28",
              existing && "border-dashed",
              !children && (existing ? "border-edge" : "border-accent/40 bg-accent/5"),
            )}
          >
            <div className="flex flex-wrap items-center gap-x-1.5 gap-y-0.5">
              <Icon aria-hidden className="size-3.5 text-dim" />
              <span className="font-medium">{words.word("diagram", label)}</span>
              {count !== undefined && t("count", { count })}
              {spot && <Badge tone="good">{t("spot")}</Badge>}
              {existing && <Badge>{t("existing")}</Badge>}
              {detail && (
                <span
                  className={clsx("font-mono text-[11px] wrap-anywhere text-dim", !children && "basis-full")}
                >
                  {detail}
                </span>
              )}
            </div>
            {children && <Boxes nodes={children} />}
          </li>
        );
      })}
    </ul>
  );
}

export function Diagram({ title, nodes }: { title: string; nodes: DiagramNode[] }): ReactNode {
  return (
    <Card title={title}>
      <Boxes nodes={nodes} />
    </Card>
  );
}
