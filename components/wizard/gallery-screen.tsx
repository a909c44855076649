"use client";

import { Trash2 } from "lucide-react";
import { useMessages, useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useRead } from "@/components/data/use-read";
import { useDenial } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { Link } from "@/components/ui/link";
import { PageHeader } from "@/components/ui/page-header";
import { Table } from "@/components/ui/table";
import type { TemplateView } from "@/lib/provisioning/templates/templates";

function Templates({ initial }: { initial: TemplateView[] }): ReactNode {
  const t = useTranslations("templates");
  const { blueprints } = useMessages();
  const denial = useDenial("deploy");
  const adminsOnly = useDenial("manageTeam");
  const { data: templates = initial } = useRead("templates", null, { initialData: initial, gcTime: 0 });
  const [toRemove, setToRemove] = useState<TemplateView>();
  const onClose = (): void => setToRemove(undefined);

  if (templates.length === 0) return <p className="text-dim">{t("none")}</p>;
  return (
    <Card flush title={t("title")}>
      <Table label={t("title")} columns={[t("name"), t("blueprint"), t("region"), t("author"), t("actions")]}>
        {templates.map((template) => (
          <tr key={template.id}>
            <td>
              <Link className="link" href={`/new/${template.blueprintId}?template=${template.id}`}>
                {template.name}
              </Link>{" "}
              {template.openFields && <Badge>{t("locked")}</Badge>}
            </td>
            <td>{blueprints[template.blueprintId]?.title}</td>
            <td>{template.region}</td>
            <td>{template.author}</td>
            <td className="w-0 text-right">
              <Button
                small
                variant="quiet"
                icon={Trash2}
                blocked={template.openFields ? adminsOnly : denial}
                aria-label={t("removeNamed", { name: template.name })}
                onClick={() => setToRemove(template)}
              />
            </td>
          </tr>
        ))}
      </Table>
      {toRemove && (
        <ConfirmDialog
          title={t("removeNamed", { name: toRemove.name })}
          submit={t("remove")}
          operation="removeTemplate"
          input={toRemove.id}
          onClose={onClose}
        >
          {t("removeHelp")}
        </ConfirmDialog>
      )}
    </Card>
  );
}

export function GalleryScreen({ templates }: { templates: TemplateView[] }): ReactNode {
  const t = useTranslations();
  const { blueprints } = useMessages();
  return (
    <>
      <PageHeader title={t("nav.new")} back={{ href: "/deployments", label: t("nav.deployments") }} />
      <ul className="grid gap-4 sm:grid-cols-2 lg:grid-cols-3">
        {Object.entries(blueprints).map(([id, { title, summary, badge }]) => (
          <li key={id} className="relative space-y-1.5 rounded-lg border bg-surface p-4 hover:border-accent">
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
