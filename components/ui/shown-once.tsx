import type { ReactNode } from "react";
import { CodeBlock } from "./copy";
import { Dialog } from "./dialog";

export function ShownOnce({
  title,
  help,
  secret,
  onClose,
}: {
  title: string;
  help: string;
  secret: string;
  onClose(): void;
}): ReactNode {
  return (
    <Dialog {...{ title, onClose }}>
      <p>{help}</p>
      <CodeBlock>{secret}</CodeBlock>
    </Dialog>
  );
}
