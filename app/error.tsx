"use client";

import { TriangleAlert } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Empty } from "@/components/ui/empty";

export default function ErrorPage(): ReactNode {
  const t = useTranslations();
  return (
    <Empty icon={TriangleAlert} title={t("errors.unexpected")}>
      <Button onClick={() => location.reload()}>{t("common.tryAgain")}</Button>
    </Empty>
  );
}
