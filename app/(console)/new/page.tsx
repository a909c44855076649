import type { ReactNode } from "react";
import { titled } from "@/app/_server/title";
import { GalleryScreen } from "@/components/wizard/gallery-screen";

export const generateMetadata = titled("new");

export default function NewPage(): ReactNode {
  return <GalleryScreen />;
}
