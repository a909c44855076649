import type { ReactNode } from "react";
import { titled } from "@/app/_server/title";
import { ShowbackScreen } from "@/components/costs/showback-screen";

export const generateMetadata = titled("showback");

export default function ShowbackPage(): ReactNode {
  return <ShowbackScreen />;
}
