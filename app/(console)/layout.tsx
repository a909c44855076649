import { redirect } from "next/navigation";
import type { PropsWithChildren, ReactNode } from "react";
import { currentViewer } from "@/app/_server/auth";
import { Shell } from "@/components/shell/shell";

export default async function ConsoleLayout({ children }: PropsWithChildren): Promise<ReactNode> {
  const viewer = await currentViewer();
  if (!viewer) redirect("/sign-in");
  return <Shell viewer={viewer}>{children}</Shell>;
}
