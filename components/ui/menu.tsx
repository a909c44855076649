import type { LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ComponentProps, ReactNode } from "react";
import { useDenial } from "@/components/data/viewer";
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
          className="z-40 max-w-72 min-w-52 panel p-1 shadow-lg"
        >
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

interface ItemProps extends Pick<ComponentProps<typeof Button>, "blocked" | "needs" | "children"> {
  icon: LucideIcon;
  onSelect(): void;
}

export function MenuItem({ icon: Icon, onSelect, children, ...item }: ItemProps): ReactNode {
  const blocked = useDenial(item.needs) ?? item.blocked;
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
