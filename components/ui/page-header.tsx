import { ChevronLeft } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "./link";

interface Props {
  title: string;
  back?: { href: string; label: string };
  badges?: ReactNode;
  detail?: ReactNode;
  /** The page's actions. */
  children?: ReactNode;
}

export function PageHeader({ title, back, badges, detail, children }: Props): ReactNode {
  return (
    <div className="flex flex-wrap items-end justify-between gap-3">
      <div className="min-w-0 space-y-1">
        {back && (
          <Link href={back.href} className="-ml-1 inline-flex items-center text-dim hover:text-ink">
            <ChevronLeft aria-hidden className="size-4" />
            {back.label}
          </Link>
        )}
        <div className="flex flex-wrap items-center gap-2">
          <h1 className="text-xl font-semibold tracking-tight wrap-anywhere">{title}</h1>
          {badges}
        </div>
        {detail && <p className="text-dim">{detail}</p>}
      </div>
      <div className="flex flex-wrap gap-2">{children}</div>
    </div>
  );
}
