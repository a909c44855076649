import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { PageHeader } from "@/components/ui/page-header";
import { found } from "@/lib/platform/errors";
import { PAGES } from "@/components/data/sections";

/** The title of a section with several pages, and its tabs. */
export function SectionHeader({
  page,
  children,
}: {
  page: (typeof PAGES)[number]["key"];
  children?: ReactNode;
}): ReactNode {
  const t = useTranslations("nav");
  const { section } = found(PAGES.find(({ key }) => key === page));
  return (
    <>
      <PageHeader title={t(section)}>{children}</PageHeader>
      <nav aria-label={t(section)} className="flex gap-5 overflow-x-auto border-b">
        {PAGES.filter((one) => one.section === section).map(({ key, href }) => (
          <Link key={key} href={href} aria-current={key === page ? "page" : undefined} className="tab">
            {t(key)}
          </Link>
        ))}
      </nav>
    </>
  );
}
