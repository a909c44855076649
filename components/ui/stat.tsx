import { useTranslations } from "next-intl";
import type { PropsWithChildren, ReactNode } from "react";

export function Stats({ children }: PropsWithChildren): ReactNode {
  return <dl className="grid grid-cols-[repeat(auto-fit,minmax(9.5rem,1fr))] gap-x-6 gap-y-4">{children}</dl>;
}

export function Stat({
  label,
  note,
  children,
}: {
  label: string;
  note?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="min-w-0 space-y-0.5">
      <dt className="caption">{label}</dt>
      <dd className="text-xl font-semibold">{children}</dd>
      <dd className="text-xs text-dim">{note}</dd>
    </div>
  );
}

export function Unknown(): ReactNode {
  return <span className="font-normal text-dim">{useTranslations("price")("unknown")}</span>;
}
