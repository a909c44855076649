import type { ReactNode } from "react";
import { forPage } from "@/app/_server/calls";
import { PageMessages } from "@/app/_server/page-messages";
import { titled } from "@/app/_server/title";
import { GalleryScreen } from "@/components/wizard/gallery-screen";
import { listTemplates } from "@/lib/provisioning/templates/templates";

export const generateMetadata = titled("new");

export default async function NewPage(): Promise<ReactNode> {
  return (
    <PageMessages page="/new">
      <GalleryScreen templates={await forPage(listTemplates)} />
    </PageMessages>
  );
}
