"use client";

import { TriangleAlert } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Empty } from "@/components/ui/empty";
import type { Problem } from "@/lib/platform/errors";

export function Outage({ problem }: { problem: Problem }): ReactNode {
  const t = useTranslations();
  return (
    <div role="alert">
      <Empty icon={TriangleAlert} title={t(`errors.${problem.code}`, problem.params)}>
        <Button onClick={() => location.reload()}>{t("common.tryAgain")}</Button>
      </Empty>
    </div>
  );
}
