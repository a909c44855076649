import { useTranslations } from "next-intl";
import { createContext, use } from "react";
import type { Viewer } from "@/lib/identity/auth/sign-ins";
import { can, type Permission } from "@/lib/identity/core/roles";
import { includes, type Relation, RELATIONS } from "@/lib/provisioning/core/relation";

export interface PageViewer extends Viewer {
  /** Encrypts their drafts. Only a signed-in page has it, so the browser's own files open none. */
  draftKey: string;
}

export const ViewerContext = createContext<PageViewer | undefined>(undefined);

export function useViewer(): PageViewer {
  const viewer = use(ViewerContext);
  if (!viewer) throw new Error("Only pages inside the shell have a viewer");
  return viewer;
}

/** What the viewer is to the deployment whose page this is. */
export const RelationContext = createContext<Relation>("see");

/** A permission of the viewer's role, or a relation to the page's deployment. */
export type Need = Permission | Relation;

function isRelation(need: Need): need is Relation {
  return RELATIONS.some((relation) => relation === need);
}

/** The reason to show on an action that the viewer may not take. The server decides for itself. */
export function useDenial(need: Need | undefined): string | undefined {
  const t = useTranslations("errors");
  const role = use(ViewerContext)?.role;
  const relation = use(RelationContext);
  if (!need) return undefined;
  const permission = isRelation(need) ? "deploy" : need;
  if (!role || !can(role, permission)) return t("forbidden", { permission });
  return isRelation(need) && !includes(relation, need) ? t("forbidden", { permission: need }) : undefined;
}
