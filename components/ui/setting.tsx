import type { ReactNode } from "react";

/** One setting of a card: what it is now, and the buttons that change it. */
export function Setting({
  label,
  children,
  buttons,
}: {
  label: string;
  children: ReactNode;
  buttons: ReactNode;
}): ReactNode {
  return (
    <div className="flex flex-wrap items-center justify-between gap-2">
      <div className="min-w-40 flex-1">
        <p className="font-medium">{label}</p>
        <p className="text-dim">{children}</p>
      </div>
      <div className="flex flex-wrap gap-2">{buttons}</div>
    </div>
  );
}
