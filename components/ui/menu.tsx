import { Ellipsis, type LucideIcon } from "lucide-react";
import dynamic from "next/dynamic";
import type { DropdownMenu } from "radix-ui";
import { type ComponentProps, createContext, type ReactNode, use, useState } from "react";
import { useDenial } from "@/components/data/viewer";
import { found } from "@/lib/platform/errors";
import { Button } from "./button";

const MenuPopup = dynamic(async () => (await import("./menu-popup")).MenuPopup);

/** The popup hands its items their component, so that no page loads it before a menu is opened. */
const PopupParts = createContext<Pick<typeof DropdownMenu, "Item"> | undefined>(undefined);

export function Menu({
  label,
  children,
  ...button
}: ComponentProps<typeof Button> & { label?: ReactNode }): ReactNode {
  const [pressed, setPressed] = useState(false);
  if (!pressed)
    return (
      <Button {...button} aria-haspopup="menu" aria-expanded={false} onClick={() => setPressed(true)}>
        {label}
      </Button>
    );
  return (
    <MenuPopup trigger={<Button {...button}>{label}</Button>}>
      {(Item) => <PopupParts value={{ Item }}>{children}</PopupParts>}
    </MenuPopup>
  );
}

export function RowMenu({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <Menu small variant="quiet" icon={Ellipsis} aria-label={label}>
      {children}
    </Menu>
  );
}

interface ItemProps extends Pick<ComponentProps<typeof Button>, "blocked" | "needs" | "children"> {
  icon: LucideIcon;
  onSelect(): void;
}

/** A blocked item can still take the focus, so that a screen reader comes to its reason. */
export function MenuItem({ icon: Icon, onSelect, children, ...item }: ItemProps): ReactNode {
  const { Item } = found(use(PopupParts));
  const blocked = useDenial(item.needs) ?? item.blocked;
  return (
    <Item
      className="menu-item aria-disabled:cursor-default aria-disabled:text-dim"
      aria-disabled={Boolean(blocked)}
      onSelect={(event) => (blocked ? event.preventDefault() : onSelect())}
    >
      <Icon aria-hidden className="size-3.5 shrink-0 text-dim" />
      <span>
        {children}
        {blocked && <span className="block text-xs">{blocked}</span>}
      </span>
    </Item>
  );
}
