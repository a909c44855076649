import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Money } from "@/components/ui/figures";
import type { FollowingBounds } from "@/lib/provisioning/core/following";

/** Gives the rows that say what the advisor may do. */
export function useBoundsRows(bounds: FollowingBounds | null | undefined): [string, ReactNode][] {
  const t = useTranslations("following");
  if (!bounds) return [];
  return [
    [t("tolerance"), bounds.tolerance],
    [t("types"), bounds.instanceTypes.join(", ")],
    [t("zones"), bounds.zones.join(", ") || "–"],
    [t("limit"), <Money key="limit" {...bounds.limit} />],
  ];
}
