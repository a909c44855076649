import type { ReactNode } from "react";
import { titled } from "@/app/_server/title";
import { CostsScreen } from "@/components/costs/costs-screen";

export const generateMetadata = titled("spend");

export default function CostsPage(): ReactNode {
  return <CostsScreen />;
}
