import clsx from "clsx";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Spinner } from "./button";

export const TONES = {
  neutral: "border-line bg-sunken text-dim",
  accent: "border-accent/30 bg-accent/8 text-accent",
  good: "border-good/30 bg-good/8 text-good",
  warn: "border-warn/30 bg-warn/8 text-warn",
  bad: "border-bad/30 bg-bad/8 text-bad",
};

export type Tone = keyof typeof TONES;

export function Badge({
  tone = "neutral",
  busy,
  title,
  children,
}: {
  tone?: Tone;
  busy?: boolean;
  title?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <span
      title={title}
      className={clsx(
        "inline-flex h-5 shrink-0 items-center gap-1 rounded border px-1.5 font-sans text-xs font-medium whitespace-nowrap",
        TONES[tone],
      )}
    >
      {busy && <Spinner />}
      {children}
    </span>
  );
}

export function SandboxBadge(): ReactNode {
  const t = useTranslations("common");
  return (
    <Badge tone="warn" title={t("sandboxNote")}>
      {t("sandbox")}
    </Badge>
  );
}
