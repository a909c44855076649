import { useNow, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useRead } from "@/components/data/use-read";
import { openDialog } from "@/components/data/use-search-param";
import { Button } from "@/components/ui/button";
import type { Assignment } from "@/lib/monitoring/cost-centres/assignments";
import { dayOf } from "@/lib/platform/calendar";

export function assignmentOn(assignments: Assignment[], day: string): Assignment | undefined {
  return assignments.find(({ since, until }) => since <= day && (!until || until > day));
}

export function sharesText(shares: Assignment["shares"]): string {
  return shares.map(({ name, percent }) => `${name} ${percent}%`).join(", ");
}

/** These two cells show today's cost centres of an account or a resource, and open the dialog that changes them. */
export function AssignmentCells({ subject }: { subject: string }): ReactNode {
  const t = useTranslations("costCentres");
  const today = dayOf(useNow());
  const own = useRead("listAssignments", {}).data?.filter((one) => one.subject === subject);
  const present = own && assignmentOn(own, today);
  return (
    <>
      <td>{present ? sharesText(present.shares) : own && <span className="text-dim">{t("none")}</span>}</td>
      <td className="w-0">
        <Button small needs="manageBudgets" onClick={() => openDialog(subject)}>
          {t("assign")}
        </Button>
      </td>
    </>
  );
}
