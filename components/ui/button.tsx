"use client";

import clsx from "clsx";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { type Need, useDenial } from "@/components/data/viewer";
import { BlockedButton } from "./blocked-button";
import { Link } from "./link";

const VARIANTS = {
  primary: "border-transparent bg-accent text-on-accent hover:opacity-90",
  danger: "border-transparent bg-bad text-surface hover:opacity-90",
  plain: "border-edge bg-surface hover:bg-sunken",
  quiet: "border-transparent text-dim hover:bg-sunken hover:text-ink",
};

interface Look {
  variant?: keyof typeof VARIANTS;
  small?: boolean;
  icon?: LucideIcon;
  /** Why the action is not available. The button stays in sight, and gives this reason. */
  blocked?: string;
  /** Blocks it for a viewer without this. */
  needs?: Need;
}

function classesOf({ variant = "plain", small }: Look, extra?: string): string {
  return clsx(
    "inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md border font-medium whitespace-nowrap disabled:opacity-50 aria-disabled:opacity-50",
    small ? "h-7 px-2 text-xs" : "h-9 px-3",
    VARIANTS[variant],
    extra,
  );
}

export function Spinner(): ReactNode {
  return <LoaderCircle aria-hidden className="size-3.5 shrink-0 motion-safe:animate-spin" />;
}

export function Button({
  variant,
  small,
  icon: Icon,
  blocked: reason,
  needs,
  busy,
  disabled,
  className,
  children,
  ...rest
}: Look & ComponentProps<"button"> & { busy?: boolean }): ReactNode {
  const blocked = useDenial(needs) ?? reason;
  const button = {
    type: "button" as const,
    className: classesOf({ variant, small }, className),
    ...rest,
    children: (
      <>
        {busy ? <Spinner /> : Icon && <Icon aria-hidden className="size-3.5" />}
        {children}
      </>
    ),
  };
  return blocked ? (
    <BlockedButton {...button} title={undefined} reason={blocked} />
  ) : (
    // A `disabled` button would lose the focus while it is busy.
    <button
      {...button}
      disabled={disabled}
      {...(busy && { "aria-disabled": true, onClick: (event) => event.preventDefault() })}
    />
  );
}

export function ButtonLink({
  href,
  children,
  ...look
}: Look & { href: string; children: ReactNode }): ReactNode {
  if (useDenial(look.needs) ?? look.blocked) return <Button {...look}>{children}</Button>;
  return (
    <Link href={href} className={classesOf(look)}>
      {look.icon && <look.icon aria-hidden className="size-3.5" />}
      {children}
    </Link>
  );
}
