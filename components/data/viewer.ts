import { useTranslations } from "next-intl";
import { createContext, use } from "react";
import type { Viewer } from "@/lib/identity/auth/sign-ins";
import { can, type Permission } from "@/lib/identity/core/roles";

export const ViewerContext = createContext<Viewer | undefined>(undefined);

export function useViewer(): Viewer {
  const viewer = use(ViewerContext);
  if (!viewer) throw new Error("Only pages inside the shell have a viewer");
  return viewer;
}

/** The reason to show on an action that the viewer's role does not allow. The server decides for itself. */
export function useDenial(permission: Permission | undefined): string | undefined {
  const t = useTranslations("errors");
  const role = use(ViewerContext)?.role;
  return !permission || (role && can(role, permission)) ? undefined : t("forbidden", { permission });
}
