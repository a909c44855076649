import clsx from "clsx";
import { useId, type ReactNode } from "react";

interface Props {
  title: string;
  aside?: ReactNode;
  /** The content reaches the edges, as a table does. */
  flush?: boolean;
  children: ReactNode;
}

export function Card({ title, aside, flush, children }: Props): ReactNode {
  const id = useId();
  return (
    <section aria-labelledby={id} className="min-w-0 overflow-hidden panel">
      <div className="flex min-h-11 flex-wrap items-center justify-between gap-2 border-b px-4 py-1.5">
        <h2 id={id} className="font-medium">
          {title}
        </h2>
        <div className="flex flex-wrap items-center gap-1.5">{aside}</div>
      </div>
      <div className={clsx(!flush && "space-y-3 p-4")}>{children}</div>
    </section>
  );
}
