import { useTranslations } from "next-intl";
import { createContext, use } from "react";
import type { Viewer } from "@/lib/identity/auth/sign-ins";
import { can, isAtLeast, type Permission } from "@/lib/identity/core/roles";

export const ViewerContext = createContext<Viewer | undefined>(undefined);

export function useViewer(): Viewer {
  const viewer = use(ViewerContext);
  if (!viewer) throw new Error("Only pages inside the shell have a viewer");
  return viewer;
}

/** False inside the page of a deployment that is neither the viewer's nor shared with them. */
export const MayChangeContext = createContext(true);

/** The reason to show on an action that the viewer's role does not allow. The server decides for itself. */
export function useDenial(permission: Permission | undefined): string | undefined {
  const t = useTranslations("errors");
  const role = use(ViewerContext)?.role;
  const mayChange = use(MayChangeContext);
  if (permission && !(role && can(role, permission))) return t("forbidden", { permission });
  return permission === "deploy" && !mayChange ? t("forbidden", { permission: "own" }) : undefined;
}

export function useOperatorDenial(): string | undefined {
  const t = useTranslations("errors");
  return isAtLeast(useViewer().role, "operator") ? undefined : t("forbidden", { permission: "operate" });
}
