"use client";

import { partition } from "es-toolkit";
import { FileUp, Import } from "lucide-react";
import { type Messages, useMessages, useTranslations } from "next-intl";
import dynamic from "next/dynamic";
import type { ReactNode } from "react";
import { ConfirmButton } from "@/components/actions/confirm-dialog";
import { useRead } from "@/components/data/use-read";
import { Badge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { DialogButton } from "@/components/ui/dialog";
import { Link } from "@/components/ui/link";
import { TableCard } from "@/components/ui/list-card";
import { PageHeader } from "@/components/ui/page-header";
import { DEPRECATED_IDS } from "@/lib/blueprints/registry";
import type { TemplateView } from "@/lib/provisioning/templates/templates";

const LoadSpecDialog = dynamic(
  async () => (await import("@/components/specs/load-spec-dialog")).LoadSpecDialog,
);

function Templates({ initial }: { initial: TemplateView[] }): ReactNode {
  const t = useTranslations("templates");
  const { blueprints } = useMessages();
  const { data: templates = initial } = useRead("listTemplates", null, { initialData: initial, gcTime: 0 });

  if (templates.length === 0) return <p className="text-dim">{t("none")}</p>;
  return (
    <TableCard
      title={t("title")}
      columns={[t("name"), t("blueprint"), t("region"), t("author"), t("actions")]}
      rows={templates}
    >
      {({ id, name, blueprintId, region, author, openFields }) => (
        <tr key={id}>
          <td>
            <Link className="link" href={`/new/${blueprintId}?template=${id}`}>
              {name}
            </Link>{" "}
            {openFields && <Badge>{t("locked")}</Badge>}
          </td>
          <td>{blueprints[blueprintId]?.title}</td>
          <td>{region}</td>
          <td>{author}</td>
          <td className="w-0 text-right">
            <ConfirmButton
              title={t("removeNamed", { name })}
              submit={t("remove")}
              help={t("removeHelp")}
              operation="removeTemplate"
              input={id}
              trash
              needs={openFields ? "manageTeam" : "deploy"}
            />
          </td>
        </tr>
      )}
    </TableCard>
  );
}

function Blueprints({
  entries,
}: {
  entries: [id: string, words: Messages["blueprints"][string]][];
}): ReactNode {
  return (
    <ul className="grid gap-4 sm:grid-cols-2 lg:grid-cols-3">
      {entries.map(([id, { title, summary, badge }]) => (
        <li key={id} className="relative space-y-1.5 panel p-4 hover:border-accent">
          <div className="flex items-center justify-between gap-2">
            <Link href={`/new/${id}`} className="font-medium after:absolute after:inset-0">
              {title}
            </Link>
            {badge && <Badge>{badge}</Badge>}
          </div>
          <p className="text-dim">{summary}</p>
        </li>
      ))}
    </ul>
  );
}

export function GalleryScreen({ templates }: { templates: TemplateView[] }): ReactNode {
  const t = useTranslations();
  const [deprecated, current] = partition(Object.entries(useMessages().blueprints), ([id]) =>
    DEPRECATED_IDS.includes(id),
  );
  return (
    <>
      <PageHeader title={t("nav.new")} back={{ href: "/deployments", label: t("nav.deployments") }}>
        <ButtonLink href="/deployments/discover" icon={Import}>
          {t("importing.link")}
        </ButtonLink>
        <DialogButton icon={FileUp} name="file" dialog={<LoadSpecDialog />}>
          {t("specFiles.start")}
        </DialogButton>
      </PageHeader>

      <Blueprints entries={current} />
      <Templates initial={templates} />
      <section className="space-y-3 border-t pt-5">
        <h2 className="caption">{t("wizard.deprecated")}</h2>
        <Blueprints entries={deprecated} />
      </section>
    </>
  );
}
