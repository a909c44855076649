import type { ComponentProps, ReactNode } from "react";
import type { Cell } from "@/components/data/csv";
import { SandboxBadge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { CsvButton } from "./csv-button";

interface Props extends Omit<ComponentProps<typeof Card>, "flush"> {
  sandbox: boolean;
  fileName: string;
  csv(): Cell[][];
}

/** Figures that can be downloaded. The Sandbox's are labelled as such, on screen and in the file's name. */
export function FigureCard({ sandbox, fileName, csv, aside, ...card }: Props): ReactNode {
  const tools = (
    <>
      {sandbox && <SandboxBadge />}
      {aside}
      <CsvButton name={sandbox ? `sandbox-${fileName}` : fileName} rows={csv} />
    </>
  );
  return <Card flush aside={tools} {...card} />;
}
