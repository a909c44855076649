import { SearchX } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Empty } from "@/components/ui/empty";

export default function NotFound(): ReactNode {
  const t = useTranslations();
  return (
    <Empty icon={SearchX} title={t("errors.notFound")}>
      <ButtonLink href="/deployments">{t("nav.deployments")}</ButtonLink>
    </Empty>
  );
}
