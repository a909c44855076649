import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";

interface Props {
  icon: LucideIcon;
  title: string;
  text?: string;
  /** It stands by itself, not inside a card. */
  framed?: boolean;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, text, framed, children }: Props): ReactNode {
  return (
    <div className={clsx("flex flex-col items-center gap-3 px-4 py-14 text-center", framed && "panel")}>
      <Icon aria-hidden className="size-7 text-dim" />
      <p className="max-w-md font-medium wrap-anywhere">{title}</p>
      {text && <p className="max-w-md text-dim">{text}</p>}
      {children}
    </div>
  );
}

export function Skeleton({ rows = 3 }: { rows?: number }): ReactNode {
  return (
    <div role="status" aria-label={useTranslations("common")("loading")} className="space-y-2">
      {Array.from({ length: rows }, (_, row) => (
        <div key={row} className="h-8 rounded bg-line/60 motion-safe:animate-pulse" />
      ))}
    </div>
  );
}
