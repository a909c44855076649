"use client";

import { TriangleAlert } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Empty } from "@/components/ui/empty";
import type { Problem } from "@/lib/platform/errors";

/** Every page carries a copy of what this imports, so it uses a plain button. */
export function Outage({ problem }: { problem: Problem }): ReactNode {
  const t = useTranslations();
  return (
    <div role="alert">
      <Empty icon={TriangleAlert} title={t(`errors.${problem.code}`, problem.params)}>
        <button type="button" className="link" onClick={() => location.reload()}>
          {t("common.tryAgain")}
        </button>
      </Empty>
    </div>
  );
}
