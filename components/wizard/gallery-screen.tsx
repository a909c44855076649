import Link from "next/link";
import { useMessages, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { PageHeader } from "@/components/ui/page-header";

export function GalleryScreen(): ReactNode {
  const t = useTranslations();
  const { blueprints } = useMessages();
  return (
    <>
      <PageHeader title={t("nav.new")} back={{ href: "/deployments", label: t("nav.deployments") }} />
      <ul className="grid gap-4 sm:grid-cols-2 lg:grid-cols-3">
        {Object.entries(blueprints).map(([id, { title, summary }]) => (
          <li key={id} className="relative space-y-1.5 rounded-lg border bg-surface p-4 hover:border-accent">
            <Link href={`/new/${id}`} className="font-medium after:absolute after:inset-0">
              {title}
            </Link>
            <p className="text-dim">{summary}</p>
          </li>
        ))}
      </ul>
    </>
  );
}
