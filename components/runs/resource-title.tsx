import { useMessages } from "next-intl";
import type { ReactNode } from "react";
import type { ResourceName } from "@/lib/engine/types";

export function ResourceTitle({ resource: { name, type } }: { resource: ResourceName }): ReactNode {
  return (
    <span className="min-w-0">
      <span className="font-medium">{useMessages().resourceTypes[type]?.name ?? type}</span>{" "}
      <span className="font-mono text-xs text-dim">{name}</span>
    </span>
  );
}
