import { SearchX } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Empty } from "@/components/ui/empty";

/** Every page carries the scripts of this one, so it uses none. */
export default function NotFound(): ReactNode {
  const t = useTranslations();
  return (
    <Empty icon={SearchX} title={t("errors.notFound")}>
      <a href="/deployments" className="link">
        {t("nav.deployments")}
      </a>
    </Empty>
  );
}
