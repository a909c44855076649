import { useNow, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useRead } from "@/components/data/use-read";
import type { Assignment } from "@/lib/monitoring/cost-centres/assignments";
import { dayOf } from "@/lib/platform/calendar";

export function assignmentOn(assignments: Assignment[], day: string): Assignment | undefined {
  return assignments.find(({ since, until }) => since <= day && (!until || until > day));
}

export function sharesText(shares: Assignment["shares"]): string {
  return shares.map(({ name, percent }) => `${name} ${percent}%`).join(", ");
}

/** Today's cost centres of an account or a resource. */
export function PresentShares({ subject }: { subject: string }): ReactNode {
  const t = useTranslations("costCentres");
  const today = dayOf(useNow());
  const own = useRead("listAssignments", {}).data?.filter((one) => one.subject === subject);
  if (!own) return null;
  const present = assignmentOn(own, today);
  return present ? sharesText(present.shares) : <span className="text-dim">{t("none")}</span>;
}
