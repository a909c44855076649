import type { PropsWithChildren, ReactNode } from "react";
import { currentViewer } from "@/app/_server/auth";
import { toSignIn } from "@/app/_server/calls";
import { services, toProblem } from "@/app/_server/services";
import { Outage } from "@/components/shell/outage";
import { Shell } from "@/components/shell/shell";

export default async function ConsoleLayout({ children }: PropsWithChildren): Promise<ReactNode> {
  const viewer = await currentViewer().catch(toProblem);
  if (viewer && "code" in viewer) return <Outage problem={viewer} />;
  if (!viewer) return toSignIn();
  const draftKey = services().vault.derive(`drafts:${viewer.userId}`);
  return <Shell viewer={{ ...viewer, draftKey }}>{children}</Shell>;
}
