"use client";

import { FileUp, Import } from "lucide-react";
import { useMessages, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ConfirmButton } from "@/components/actions/confirm-dialog";
import { useRead } from "@/components/data/use-read";
import { LoadSpecDialog } from "@/components/specs/load-spec-dialog";
import { Badge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { DialogButton } from "@/components/ui/dialog";
import { Link } from "@/components/ui/link";
import { TableCard } from "@/components/ui/list-card";
import { PageHeader } from "@/components/ui/page-header";
import type { TemplateView } from "@/lib/provisioning/templates/templates";
import { useOpenSpec } from "./use-open-spec";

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

export function GalleryScreen({ templates }: { templates: TemplateView[] }): ReactNode {
  const t = useTranslations();
  const { blueprints } = useMessages();
  const openSpec = useOpenSpec();
  return (
    <>
      <PageHeader title={t("nav.new")} back={{ href: "/deployments", label: t("nav.deployments") }}>
        <ButtonLink href="/deployments/discover" icon={Import}>
          {t("importing.link")}
        </ButtonLink>
        <DialogButton icon={FileUp} name="file" dialog={<LoadSpecDialog onLoad={openSpec} />}>
          {t("specFiles.start")}
        </DialogButton>
      </PageHeader>

      <ul className="grid gap-4 sm:grid-cols-2 lg:grid-cols-3">
        {Object.entries(blueprints).map(([id, { title, summary, badge }]) => (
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
      <Templates initial={templates} />
    </>
  );
}
