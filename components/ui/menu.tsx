import type { LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ComponentProps, ReactNode } from "react";
import { Button } from "./button";

export function Menu({
  label,
  children,
  ...button
}: ComponentProps<typeof Button> & { label?: ReactNode }): ReactNode {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>
        <Button {...button}>{label}</Button>
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align="end"
          sideOffset={4}
          collisionPadding={8}
          className="z-40 max-w-72 min-w-52 rounded-lg border bg-surface p-1 shadow-lg"
        >
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export function MenuItem({
  icon: Icon,
  blocked,
  onSelect,
  children,
}: {
  icon: LucideIcon;
  blocked?: string;
  onSelect(): void;
  children: string;
}): ReactNode {
  return (
    <DropdownMenu.Item
      className="menu-item data-disabled:cursor-default data-disabled:text-dim"
      disabled={Boolean(blocked)}
      onSelect={onSelect}
    >
      <Icon aria-hidden className="size-3.5 shrink-0 text-dim" />
      <span>
        {children}
        {blocked && <span className="block text-xs">{blocked}</span>}
      </span>
    </DropdownMenu.Item>
  );
}
